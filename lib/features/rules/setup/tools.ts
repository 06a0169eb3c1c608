import { z } from "zod";
import { defineTool, type Tool, type ToolCall, type ToolResult } from "@/lib/core/runs/tool";
import { sourceKindOf } from "@/lib/features/sources/source";
import { CHAT, inChat } from "@/lib/features/tasks/chat-tools";
import type { Tx } from "@/lib/platform/ctx";
import { transact } from "@/lib/platform/db/transact";
import { Refusal } from "@/lib/platform/errors";
import { holdsToken } from "@/lib/platform/keys";
import { escapeMarkdown } from "@/lib/platform/text";
import { change, holdRule, openRule } from "../changes";
import { isOfThisTurn, ownRule, RuleNumber, requireRewordable, riskOf } from "../chat-guards";
import { confirmationOf } from "../confirmation";
import { RuleText } from "../fields";
import { nameOf, type StoredRule, subjectOf } from "../rule";
import { TEXTS as RULE_TEXTS } from "../texts";
import { takeBacklog } from "../workloads/backlog";
import { MOST_WAITING } from "../workloads/decide";
import { Listen, type ListenChanges, Triage } from "../workloads/fields";
import { originOf, requireWorkload, type StoredWorkload } from "../workloads/listen";
import { briefingOf, WORKLOAD_TOOLS } from "./prompts";
import { type Wanted, withSource } from "./source";
import { requireTemplate } from "./templates";
import { TEXTS } from "./texts";
import { trialOf } from "./trial";

/** A source may be private, so a group's chat has none of these. */
const inPrivate = { ...inChat, personal: true } as const;
const LOADS = [...WORKLOAD_TOOLS, "rule_update", "rule_delete"];

const Save = z
  .strictObject({
    number: RuleNumber.describe("Of a workload to change. Then give only what changes"),
    template: z
      .string()
      .max(100)
      .describe("For a new one: it fills in all but the place, and what you give goes over it"),
    kind: z.string().max(50).describe("Of the source"),
    place: z.string().max(2_000).describe("What it listens to, such as owner/repo or an address"),
    sourceId: z.string().max(100).describe("One of the person's sources, instead of kind and place"),
    text: RuleText.describe(
      "What to do with one event and what to tell the person, in their language. Its task sees none of this chat",
    ),
    types: Listen.shape.types.describe(
      "The types of event that start a task. Empty: whatever is newly opened or posted",
    ),
    filter: Listen.shape.filter.describe(
      'Exact strings that must ALL occur in the title or text. For a topic or an "or", use triage',
    ),
    triage: Triage.shape.instructions.describe(
      'Which events are worth a task, in words, for a model to judge each one. "off" removes it',
    ),
    anyone: z
      .boolean()
      .describe("For a source with a list of allowed people: also take what others open. True for “every new issue”"),
    preparation: z
      .string()
      .max(100)
      .describe('How the task\'s folder is made ready, if it needs the files. "none" removes it'),
    dailyCount: Listen.shape.dailyCount.describe("The most tasks a day"),
  })
  .partial();
type Save = z.infer<typeof Save>;

async function ownWorkload(call: ToolCall, number: number): Promise<StoredWorkload> {
  return requireWorkload(await ownRule(call.ctx, call, number));
}

function listenOf({ types, filter, triage, anyone, preparation, dailyCount }: Save): ListenChanges {
  const off = (word: string): boolean => /^(|off|none)$/i.test(word);
  const all = {
    ...{ types, filter, anyone, dailyCount },
    ...(triage !== undefined && { triage: off(triage) ? null : { instructions: triage === "on" ? "" : triage } }),
    ...(preparation !== undefined && { preparation: off(preparation) ? null : preparation }),
  };
  return Object.fromEntries(Object.entries(all).filter(([, value]) => value !== undefined));
}

function wantedOf({ ctx }: ToolCall, { sourceId, kind, place }: Save): Wanted {
  if (sourceId) return { sourceId };
  if (!kind) throw new Refusal("invalid_input", "Give kind and place, or sourceId.");
  const [field] = sourceKindOf(ctx, kind).shared ?? [];
  if (field && !place) throw new Refusal("invalid_input", `place: give its ${field}.`);
  return { kind, config: field ? { [field]: place } : {} };
}

/** The dry run needs the rule, so that commits first. Under the step's key, a second go finds it. */
function committed(
  call: ToolCall,
  wanted: Wanted,
  write: (tx: Tx, sourceId: string) => Promise<StoredRule>,
): Promise<StoredRule> {
  const { ctx, user, run, stepId, signal } = call;
  return withSource(ctx, user, { key: `step:${stepId}`, agentId: run.agentId, wanted, signal }, ({ source }) =>
    transact(ctx, "inbound", (tx) => write(tx, source.id)),
  );
}

async function made(call: ToolCall, input: Save): Promise<StoredRule> {
  const { ctx, user, run, stepId } = call;
  const template = input.template ? requireTemplate(ctx, user, input.template) : undefined;
  const text = input.text ?? template?.text;
  if (!text) throw new Refusal("invalid_input", "text: say what to do with each event, or give a template.");
  return committed(call, wantedOf(call, { ...input, kind: input.kind || template?.source.kind }), (tx, sourceId) =>
    openRule(tx, user, `step:${stepId}`, {
      ...{ kind: "task", text, agentId: run.agentId, conversationId: run.pins.conversationId },
      projectId: run.pins.project,
      using: run.pins.using,
      listen: { ...template?.listen, ...listenOf(input), sourceId },
    }),
  );
}

async function changed(call: ToolCall, { id }: StoredWorkload, input: Save): Promise<StoredRule> {
  const { ctx, user } = call;
  const write = async (tx: Tx, sourceId?: string): Promise<StoredRule> =>
    change(
      tx,
      user,
      await holdRule(tx, user, { id }),
      { text: input.text, listen: { ...listenOf(input), sourceId } },
      call.run.pins.using ?? [],
    );
  return input.sourceId || input.kind ? committed(call, wantedOf(call, input), write) : transact(ctx, "inbound", write);
}

const NEXT =
  "Errand shows the person all of that, so repeat none of it, and reply in a few words. If it shows that the settings miss what they asked for, put them right once with workload_save; that no event matched is no fault. " +
  'Only if they say so: rule_update with mode "act" starts it, and workload_backlog starts it and works through the earlier events.';

async function shown(call: ToolCall, rule: StoredRule, verb: "made" | "changed"): Promise<ToolResult> {
  const trial = await trialOf(call, requireWorkload(rule));
  const text = `${await confirmationOf(call.ctx, call.user, rule, verb)}\n\n${trial.text}`;
  return { ...trial, text, advice: NEXT, receipt: { text, subject: subjectOf(rule), replaces: true }, loads: LOADS };
}

const workloadSave = defineTool({
  ...inPrivate,
  name: "workload_save",
  description:
    "Make or change a workload: a rule that starts a task for each event of a source, such as a GitHub issue, an RSS feed's entry, " +
    "a file in a watched folder or a webhook. A new one only observes. It ends with a dry run on the last 10 events.",
  onDemand: [CHAT],
  input: Save,
  async briefing(ctx, user) {
    const text = await briefingOf(ctx, user);
    return () => text;
  },
  async assess(input, call) {
    const { number, text, triage, place, sourceId, anyone } = input;
    if (holdsToken(`${text} ${triage} ${input.filter?.join(" ")}`))
      throw new Refusal(
        "invalid_input",
        "That holds a key, which each task's model would read. Leave it out, and tell the person that keys go in Settings.",
      );
    const risk = { ...(await riskOf({ text }, call)), uses: place ? ["web_read"] : [] };
    if (number === undefined) return risk;
    if (input.template) throw new Refusal("invalid_input", "template: only a new workload takes one.");
    const rule = await ownWorkload(call, number);
    await requireRewordable(call, rule);
    const opens = (anyone && !rule.trigger.listen.anyone) || input.kind || place || sourceId;
    // A dry run quotes events, so a refusal here would keep a chat from acting on what it shows.
    const steered = call.run.tainted && !(isOfThisTurn(call, rule) && rule.mode === "observe");
    return steered || (opens && rule.mode === "act") ? { ...risk, does: "widen" } : risk;
  },
  async run(input, call) {
    if (input.number === undefined) return shown(call, await made(call, input), "made");
    const before = await ownWorkload(call, input.number);
    const origin = await originOf(call.ctx, call.user.id, before.trigger.listen.sourceId);
    const was = origin?.kind.name;
    const moves = input.place || (input.kind && input.kind !== was);
    const rule = await changed(call, before, { ...input, kind: moves ? input.kind || was : undefined });
    return shown(call, rule, isOfThisTurn(call, rule) ? "made" : "changed");
  },
});

const workloadTry = defineTool({
  ...inPrivate,
  name: "workload_try",
  description:
    "Show a workload's last 10 events, what it would do with each, and what its backlog would cost. It starts nothing.",
  unlisted: true,
  input: z.object({ number: RuleNumber }),
  run: async ({ number }, call) => shown(call, await ownWorkload(call, number), "changed"),
});

const workloadBacklog = defineTool({
  ...inPrivate,
  name: "workload_backlog",
  description:
    "Have a workload work through its earlier events, when the person asks. One that observes starts to act.",
  unlisted: true,
  input: z.object({
    number: RuleNumber,
    limit: z.int().min(1).max(MOST_WAITING).optional().describe("Only the newest so many"),
  }),
  async assess({ number }, call) {
    const { mode } = await ownWorkload(call, number);
    return { bookkeeping: true, ...((mode === "observe" || call.run.tainted) && { does: "widen" }) };
  },
  async run({ number, limit }, call) {
    const { user } = call;
    const { id } = await ownWorkload(call, number);
    return async (tx) => {
      const rule = await holdRule(tx, user, { id });
      if (rule.mode === "observe") await change(tx, user, rule, { mode: "act" });
      const { queued } = await takeBacklog.run(tx, user, { id, limit });
      const t = TEXTS[user.locale].trial;
      const name = escapeMarkdown(nameOf(rule));
      const sentences = [queued > 0 ? t.queued(name, queued) : t.nothing(name), rule.mode === "observe" && t.acts];
      const text = sentences.filter(Boolean).join(RULE_TEXTS[user.locale].confirm.gap);
      return {
        text: `Queued ${queued}. Each result comes by itself. Errand tells the person, so reply with a word or two.`,
        receipt: { text, subject: subjectOf(rule) },
      };
    };
  },
});

export const workloadTools: Tool[] = [workloadSave, workloadTry, workloadBacklog];
