import { z } from "zod";
import { updateAgent } from "@/lib/core/agents/agents";
import { filesOf, INBOUND, recentMessages } from "@/lib/core/conversations/messages";
import { data, localTime, note } from "@/lib/core/runs/markup";
import { defineTool, type Receipt, type Tool, type ToolCall, type ToolResult } from "@/lib/core/runs/tool";
import { workReachedBy } from "@/lib/features/projects/work";
import { CHAT, inChat, ownWords, reachOf } from "@/lib/features/tasks/chat-tools";
import type { Scope, Tx } from "@/lib/platform/ctx";
import { isRefusal, Refusal } from "@/lib/platform/errors";
import type { FileRef } from "@/lib/platform/files/types";
import { dollars } from "@/lib/platform/money";
import { clip, escapeLike, escapeMarkdown, oneLine } from "@/lib/platform/text";
import { change, holdRule, openRule, pause, remove, resume } from "./changes";
import { isOfThisTurn, ownRule, RuleNumber, refuseIfTainted, requireRewordable, riskOf } from "./chat-guards";
import { confirmationOf } from "./confirmation";
import { KINDS, MODES, Options, RuleText, zoneOf } from "./fields";
import { readForChange, readForDraft, runRule } from "./operations";
import type { Page } from "./pages";
import { pagesText } from "./prompts";
import { factsOf } from "./replies";
import { nameOf, type StoredRule, storedRule, subjectOf } from "./rule";
import { ScheduleInput } from "./schedule/schedule";
import { settingsText, WORKLOAD_TOOLS } from "./setup/prompts";
import { TEXTS } from "./texts";
import { listFirings, STANDING } from "./views";
import { isWorkload } from "./workloads/listen";

const LISTED_RULES = 30;
const LISTED_RUNS = 10;
/** The person may have sent a file just before saying what to do with it. */
const RECENT_MESSAGES = 4;
const PAGES_LENGTH = 4_000;
const MORE_TOOLS = ["rule_update", "rule_delete", "rule_run"];

const Text = RuleText.describe(
  "A reminder's words as they will be sent. Else what each run is to do, and any condition for telling the person: it sees none of this chat. In their language, without the schedule",
);
const Mode = z
  .enum(MODES)
  .optional()
  .describe('"observe" only if they ask to watch it first (先观察): it then sends nothing');
const Pages = Options.shape.pages
  .optional()
  .describe(
    "For a check whose answer changes only when these pages do: it is free while they are unchanged. Search for the page first if need be; never guess an address or selector",
  );

/** A model that got a time wrong needs to know what time it is. */
export async function timed<T>({ ctx, user }: ToolCall, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!isRefusal(error)) throw error;
    throw new Refusal(
      error.code,
      `${error.message} Nothing was changed. Now: ${localTime(ctx.clock.now(), user.timezone)}.`,
      `${error.words["zh-CN"]}（没有做任何修改）`,
    );
  }
}

async function givenFiles(scope: Scope, call: ToolCall): Promise<FileRef[]> {
  const { files = [] } = await ownWords(scope, call);
  if (files.length > 0) return files;
  const conversation = { id: call.run.pins.conversationId, userId: call.user.id };
  const recent = await recentMessages(scope, conversation, RECENT_MESSAGES);
  return recent.filter((message) => message.class === INBOUND && !message.screening).flatMap(filesOf);
}

async function told(
  tx: Tx,
  call: ToolCall,
  rule: StoredRule,
  verb: "made" | "changed",
  pages: Page[],
): Promise<ToolResult> {
  const receipt = { text: await confirmationOf(tx, call.user, rule, verb, pages), subject: subjectOf(rule) };
  const readable = pages.some(({ reading }) => reading.ok);
  const reply = readable
    ? "Reply with one short line that gives today's value from the pages below."
    : "Reply with a word or two.";
  const lines = [
    `Saved. ${factsOf(rule, 200)}`,
    `Errand shows the person this confirmation, so do not repeat it or ask for another. ${reply}\n${data(receipt.text)}`,
    readable && pagesText(pages, PAGES_LENGTH),
  ];
  return { text: lines.filter(Boolean).join("\n"), untrusted: readable, receipt, loads: MORE_TOOLS };
}

const ruleCreate = defineTool({
  ...inChat,
  name: "rule_create",
  description:
    'Do something later or on a schedule. "reminder": sends the text. "check": looks, and speaks only if there is ' +
    'something to say. "task": longer work that always delivers, with the files that the person sent. ' +
    "For each new GitHub issue, feed entry, file or webhook, load workload_save instead.",
  input: z.object({ kind: z.enum(KINDS), text: Text, schedule: ScheduleInput, mode: Mode, pages: Pages }),
  assess: (input, call) => riskOf(input, call),
  run: (input, call) =>
    timed(call, async () => {
      const { ctx, user, run, stepId, signal } = call;
      const files = input.kind === "task" ? (await givenFiles(ctx, call)).slice(-20) : undefined;
      const { conversationId, project: projectId, using } = run.pins;
      const draft = { ...input, files, agentId: run.agentId, conversationId, projectId, using };
      const pages = await readForDraft(call, draft, signal);
      return (tx: Tx) =>
        timed(call, async () => told(tx, call, await openRule(tx, user, `step:${stepId}`, draft), "made", pages));
    }),
});

const ruleUpdate = defineTool({
  ...inChat,
  name: "rule_update",
  description:
    'Change, pause or resume a rule. Give only what changes: mode "act" asks the person. Files sent with the message replace a task rule\'s.',
  onDemand: [CHAT],
  input: z.object({
    number: RuleNumber,
    paused: z.boolean().optional(),
    text: Text.optional(),
    schedule: ScheduleInput.optional(),
    mode: Mode,
    pages: Pages,
  }),
  assess: async (input, call) => ({ ...(await riskOf(input, call)), ...(input.mode === "act" && { does: "widen" }) }),
  async run({ number, paused, ...changes }, call) {
    const { ctx, user, signal } = call;
    const before = await ownRule(ctx, call, number);
    // Finding a better page takes reading, and so may putting right a rule that this turn has made.
    const harmless = (paused ?? changes.text ?? changes.schedule ?? changes.mode) === undefined;
    if (!harmless && !isOfThisTurn(call, before)) refuseIfTainted(call);
    if ((changes.text ?? changes.pages) !== undefined) await requireRewordable(call, before);
    const { files = [] } = await ownWords(ctx, call);
    const pages = await readForChange(call, before, changes, signal);
    const all = { ...changes, ...(before.kind === "task" && files.length > 0 && { files: files.slice(-20) }) };
    return (tx) =>
      timed(call, async () => {
        const rule = await change(
          tx,
          user,
          await holdRule(tx, user, { id: before.id }),
          all,
          call.run.pins.using ?? [],
        );
        return told(
          tx,
          call,
          paused === undefined ? rule : await (paused ? pause : resume)(tx, user, rule),
          "changed",
          pages,
        );
      });
  },
});

function receipt({ user }: ToolCall, verb: "deleted" | "ran", rule: StoredRule): Receipt {
  return { text: TEXTS[user.locale].confirm[verb](escapeMarkdown(nameOf(rule))) };
}

const ruleDelete = defineTool({
  ...inChat,
  name: "rule_delete",
  description: "Delete a rule and its log, when the person cancels it. For a break, pause it with rule_update.",
  onDemand: [CHAT],
  input: z.object({ number: RuleNumber }),
  run:
    async ({ number }, call) =>
    async (tx) => {
      refuseIfTainted(call);
      const rule = await holdRule(tx, call.user, { id: (await ownRule(tx, call, number)).id });
      await remove(tx, call.user, rule);
      return { text: "Deleted.", receipt: receipt(call, "deleted", rule) };
    },
});

const ruleRun = defineTool({
  ...inChat,
  name: "rule_run",
  description: "Run a rule once now, besides its schedule.",
  onDemand: [CHAT],
  input: z.object({ number: RuleNumber }),
  run:
    async ({ number }, call) =>
    async (tx) => {
      refuseIfTainted(call);
      const rule = await ownRule(tx, call, number);
      const { outcome, reason } = await runRule.run(tx, call.user, { id: rule.id });
      if (outcome === "skipped") return `Skipped: ${reason}`;
      const text = "Started. It speaks as it does on its schedule: a check with nothing new says nothing.";
      return { text, receipt: receipt(call, "ran", rule) };
    },
});

async function logOf(call: ToolCall, rule: StoredRule): Promise<string> {
  const firings = await listFirings.run(call.ctx, call.user, { id: rule.id, limit: LISTED_RUNS, offset: 0 });
  const lines = firings.map(({ dueAt, outcome, decision, costUsd, value, message, reason }) => {
    const words = clip(oneLine(message ?? reason ?? ""), 300);
    return [localTime(dueAt, zoneOf(rule)), decision, outcome, dollars(costUsd), value, words]
      .filter((part) => part !== null)
      .join(" ");
  });
  const settings = isWorkload(rule) ? [await settingsText(call.ctx, rule)] : [];
  return [
    factsOf(rule, 10_000),
    ...settings,
    lines.length > 0 ? "Its latest runs:" : "It has not run yet.",
    ...lines,
  ].join("\n");
}

const toolsFor = (rules: StoredRule[]): string[] => [...MORE_TOOLS, ...(rules.some(isWorkload) ? WORKLOAD_TOOLS : [])];

const ruleList = defineTool({
  name: "rule_list",
  description:
    "List your rules and reminders, and load the tools that change them. A number gives one's whole text and latest runs.",
  effect: "read",
  kinds: [CHAT],
  input: z.object({
    number: RuleNumber.optional(),
    word: z.string().max(200).optional().describe("Finds ended ones too"),
  }),
  async run({ number, word }, call) {
    const { ctx, user, run } = call;
    // Not marked as outside text: that would keep this turn from changing the rule that it has just looked up.
    if (number !== undefined) {
      const rule = await ownRule(ctx, call, number);
      return { text: data(await logOf(call, rule)), loads: toolsFor([rule]) };
    }
    const matching = word ? { text: { contains: escapeLike(word), mode: "insensitive" as const } } : STANDING;
    const inReach = { OR: [{ kind: "reminder" }, workReachedBy(run.pins)] };
    const where = { AND: [matching, inReach], ...reachOf(run), userId: user.id };
    const rows = await ctx.db.rule.findMany({ where, orderBy: { number: "desc" }, take: LISTED_RULES + 1 });
    if (rows.length === 0) return "There are none.";
    const rules = rows.slice(0, LISTED_RULES).map(storedRule);
    const lines = rules.map((rule) => factsOf(rule, 200));
    const more = rows.length > LISTED_RULES ? `\n${note("There are more. Give a word to find them.")}` : "";
    return { text: data(lines.join("\n\n")) + more, loads: toolsFor(rules) };
  },
});

const backgroundPause = defineTool({
  ...inChat,
  name: "background_pause",
  description: "Pause or resume all your tasks, rules and pushes. Chat and reminders go on.",
  input: z.object({ paused: z.boolean() }),
  run:
    async ({ paused }, call) =>
    async (tx) => {
      refuseIfTainted(call);
      await updateAgent.run(tx, call.user, { id: call.run.agentId, backgroundPaused: paused });
      const text = TEXTS[call.user.locale].confirm[paused ? "backgroundPaused" : "backgroundResumed"];
      return { text: `Done. Errand tells the person, so reply with a word or two: ${text}`, receipt: { text } };
    },
});

export const ruleChatTools: Tool[] = [ruleCreate, ruleList, ruleUpdate, ruleDelete, ruleRun, backgroundPause];
