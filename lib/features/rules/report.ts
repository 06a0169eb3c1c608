import { z } from "zod";
import { typedNumber } from "@/lib/core/accounts/fields";
import { MESSAGE_LIMIT } from "@/lib/core/conversations/messages";
import { withoutNotes } from "@/lib/core/runs/markup";
import { aliasesOf } from "@/lib/core/runs/project";
import { defineTool, type Tool, type ToolCall, type ToolOutput } from "@/lib/core/runs/tool";
import { webTools } from "@/lib/features/web/tools";
import { filesNamedIn } from "@/lib/features/workspace/named-files";
import type { Tx } from "@/lib/platform/ctx";
import type { Step } from "@/lib/platform/db/generated/client";
import { Refusal } from "@/lib/platform/errors";
import { workspaceOf } from "@/lib/platform/files/paths";
import { clip, escapeMarkdown, oneLine } from "@/lib/platform/text";
import { isStale } from "./cut-short";
import { endFiring } from "./ending";
import { endCheck, type Finding, heldFiring } from "./findings";
import { CHECK } from "./rule";
import { TEXTS } from "./texts";

const MEMO_LENGTH = 2_000;
const CALL_LENGTH = 300;
const MOST_REFUSED = 20;

function failed(detail: string): ToolOutput {
  return { text: "Recorded as a failure.", turning: { outcome: "failed", fault: { code: "reported", detail } } };
}

/** The last attempt to look outside, if none worked. A search that worked does not make up for pages that did not open. */
function failedLook(steps: Step[]): Step | undefined {
  const looks = steps.filter((step) => step.state !== "refused" && webTools.some(({ name }) => name === step.name));
  const reads = looks.filter(({ name }) => name !== "web_search");
  const counted = reads.length > 0 ? reads : looks;
  return counted.some(({ state }) => state === "ok") ? undefined : counted.at(-1);
}

async function finish(tx: Tx, { user, run }: ToolCall, finding: Finding): Promise<ToolOutput> {
  const { rule, firing } = await heldFiring(tx, run);
  if (!finding.message && rule.kind === "task")
    throw new Refusal("invalid_input", '"done" needs the result as its message.');
  const steps = await tx.db.step.findMany({ where: { runId: run.id, kind: "tool" }, orderBy: { seq: "asc" } });
  const opening = await tx.db.entry.findFirst({
    where: { threadId: run.threadId, seq: 1 },
    select: { createdAt: true },
  });
  // Once it has acted outside, the person must hear of that however late.
  const acted = steps.some(({ target }) => target !== null);
  if (opening && !acted && isStale(rule, opening.createdAt, tx.clock.now())) {
    await endFiring(tx, user, rule, firing, {
      outcome: "failed",
      reason: TEXTS[user.locale].reasons.stale,
      excused: true,
    });
    return { text: "Dropped: what you read is too old by now.", turning: { outcome: "done" } };
  }
  const unseen = finding.message ? undefined : failedLook(steps);
  // A run that saw nothing must not pass for one that saw nothing new.
  if (unseen && firing.digest === null) {
    const error = escapeMarkdown(clip(oneLine(unseen.result ?? ""), CALL_LENGTH));
    return failed(`${TEXTS[user.locale].reasons.blind}\n\n> ${error}`);
  }
  const refused = firing.mode === "observe" ? steps.filter(({ state }) => state === "refused") : [];
  const wouldDo = refused.slice(0, MOST_REFUSED).map(({ name, intent }) => clip(`${name} ${intent}`, CALL_LENGTH));
  await endCheck(tx, user, rule, unseen ? { ...firing, digest: null } : firing, { ...finding, wouldDo });
  return { text: "Recorded.", turning: { outcome: "done" } };
}

/** Models give a state as text or as an object, and either is kept as text. */
const Memo = z.preprocess(
  (value) => (value === undefined || typeof value === "string" ? value : JSON.stringify(value)),
  z.string().max(MEMO_LENGTH),
);

export const checkReport: Tool = defineTool({
  name: "task_report",
  description:
    'End this run. "done" with a message tells the person; "done" without one says nothing. ' +
    '"failed": you could not check; say why.',
  effect: "write",
  kinds: [CHECK],
  essential: true,
  last: true,
  risk: () => ({ bookkeeping: true }),
  input: z.object({
    status: z.enum(["done", "failed", "needs_you", "progress"]),
    message: z.string().max(MESSAGE_LIMIT).optional().describe("Markdown, in the person's language"),
    question: z
      .object({ text: z.string().max(4_000) })
      .optional()
      .describe('With "needs_you": sent, and the run ends'),
    state: Memo.optional().describe("The few facts that the next run needs, such as the price now. Replaces the last"),
    value: typedNumber(z.number()).optional().describe("The one number that the rule follows, for its chart"),
  }),
  async run({ status, question, state, value, ...input }, call) {
    if (status === "progress") return "Noted.";
    const { ctx, user, run } = call;
    const words = withoutNotes(input.message ?? "");
    const asked = status === "needs_you" ? withoutNotes(question?.text ?? "") : "";
    const message = (words.includes(asked) ? words : `${words}\n\n${asked}`).trim();
    if (!message && status !== "done") throw new Refusal("invalid_input", `"${status}" needs a message.`);
    if (status === "failed") return failed(message);
    const files = await filesNamedIn(
      ctx,
      workspaceOf(user.id, run.agentId),
      run.pins.folder,
      message,
      aliasesOf(run.pins),
    );
    return (tx) => finish(tx, call, { message, files, value, memo: state });
  },
});
