import { modelsOf, requireAgent } from "@/lib/core/agents/agents";
import { isGroup } from "@/lib/core/conversations/conversations";
import { say } from "@/lib/core/conversations/messages";
import { dropBudget, setBudget, toMicros } from "@/lib/core/runs/budgets";
import { localTime } from "@/lib/core/runs/markup";
import { aliasesOf } from "@/lib/core/runs/project";
import type { Hook, RunKind, RunRef } from "@/lib/core/runs/run";
import { receiptsOf } from "@/lib/core/runs/steps";
import { describeFault } from "@/lib/core/runs/texts";
import { tell, threadOfRun } from "@/lib/core/runs/threads";
import type { Receipt } from "@/lib/core/runs/tool";
import { personInputs } from "@/lib/core/runs/transcript";
import { CHAT } from "@/lib/features/tasks/chat-tools";
import { placement } from "@/lib/features/tasks/placement";
import { filesNamedIn } from "@/lib/features/workspace/named-files";
import type { Tx } from "@/lib/platform/ctx";
import { workspaceOf } from "@/lib/platform/files/paths";
import type { FileRef } from "@/lib/platform/files/types";
import { BACKGROUND_NUDGE, chatPrompt, EMPTY_NUDGE } from "./prompts";
import { TEXTS } from "./texts";

const TURN_BUDGET_USD = 0.5;
const TIME_LIMIT_MS = 15 * 60_000;
/** Starts each line that code writes about what a tool did. A model's own such lines lose it. */
export const RECEIPT_MARK = "▸";

const budgetOf = (run: RunRef): string => `run:${run.id}`;

/** A turn says one thing, however it ends, and that names all that it started. */
async function reply(
  tx: Tx,
  run: RunRef,
  key: string,
  words: string,
  receipts: Receipt[],
  files: FileRef[] = [],
): Promise<void> {
  // A paragraph that several of them end with is said once.
  const lines = [...new Set(receipts.flatMap(({ text }) => `${RECEIPT_MARK} ${text}`.split("\n\n")))];
  const text = [words.replaceAll(RECEIPT_MARK, "-"), ...lines].filter(Boolean).join("\n\n");
  // A reply to it can go to a task, or be about a rule, only if it names just the one.
  const [about, ...others] = receipts.filter(({ threadId, subject }) => threadId ?? subject);
  const alone = others.every(({ threadId, subject }) => threadId === about?.threadId && subject === about?.subject);
  const { threadId, subject } = (alone && about) || {};
  const saying = { class: "reply", text, files, threadId, subject } as const;
  if (text) await say(tx, { id: run.subject, userId: run.userId }, key, saying);
}

export const chatKind: RunKind = {
  name: CHAT,
  foreground: true,
  keepsFirstInput: false,
  historyTokens: 32_000,

  async pin(tx, user, run) {
    const agent = await requireAgent(tx, user.id, run.agentId);
    const models = await modelsOf(tx, user.id, agent);
    if (!models) return null;
    await setBudget(tx, user.id, budgetOf(run), toMicros(TURN_BUDGET_USD));
    const limits = { budgets: [budgetOf(run)], timeLimitMs: TIME_LIMIT_MS };
    const group = await isGroup(tx, run.subject);
    return {
      models,
      level: agent.level,
      folder: group ? `groups/${run.subject}` : "",
      group,
      conversationId: run.subject,
      system: chatPrompt(agent, group),
      ...limits,
    };
  },

  filesOf: (ctx, run, text) =>
    filesNamedIn(ctx, workspaceOf(run.userId, run.agentId), run.pins.folder, text, aliasesOf(run.pins)),

  async idle(tx, user, run, { id, text, truncated, files }) {
    const receipts = await receiptsOf(tx, run.id);
    const nudge = (words: string): Promise<boolean> =>
      tell(tx, threadOfRun(run), `nudge:${run.id}`, { text: words }, "quiet");
    if (receipts.length === 0) {
      if (!text) return (await nudge(EMPTY_NUDGE)) ? "continue" : { outcome: "failed", fault: { code: "no_reply" } };
      const asked = (await personInputs(tx, run.id)).map((input) => input.text).join("\n");
      if (placement(asked) === "background" && (await nudge(BACKGROUND_NUDGE))) return "continue";
    }
    await reply(tx, run, `step:${id}`, truncated ? `${text}\n\n${TEXTS[user.locale].cutShort}` : text, receipts, files);
    return { outcome: "done" };
  },

  exhausted: async () => ({ outcome: "failed", fault: { code: "budget" } }),

  async ended(tx, user, run, ending) {
    await dropBudget(tx, user.id, budgetOf(run));
    if (ending.outcome === "done") return;
    const fault = ending.outcome === "failed" ? ending.fault : null;
    // Something in the history may be what the provider objects to.
    const advice = fault?.code === "refused" || fault?.code === "overflow" ? `\n\n${TEXTS[user.locale].tryNew}` : "";
    await reply(
      tx,
      run,
      `run:${run.id}`,
      fault ? describeFault(fault, user.locale) + advice : "",
      await receiptsOf(tx, run.id),
    );
  },
};

/** The time goes in a later message, not the system prompt, so that providers' prefix caches hit. */
export const timeContext: Hook = {
  context: async (scope, user, run) =>
    run.kind === CHAT ? { text: `Now: ${localTime(scope.clock.now(), user.timezone)}.` } : null,
};
