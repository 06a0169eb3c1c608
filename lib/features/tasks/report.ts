import { z } from "zod";
import { MESSAGE_LIMIT, say } from "@/lib/core/conversations/messages";
import { ask, openNeeds, titled, untitled, withdraw } from "@/lib/core/needs/needs";
import { withoutHint } from "@/lib/core/outbox/short";
import { TEXTS as OUTBOX_TEXTS } from "@/lib/core/outbox/texts";
import { withoutNotes } from "@/lib/core/runs/markup";
import { aliasesOf } from "@/lib/core/runs/project";
import { pendingOf } from "@/lib/core/runs/run";
import { hasUnread } from "@/lib/core/runs/threads";
import { defineTool, type Tool, type ToolCall, type ToolOutput } from "@/lib/core/runs/tool";
import { personInputs } from "@/lib/core/runs/transcript";
import { filesNamedIn } from "@/lib/features/workspace/named-files";
import type { Tx } from "@/lib/platform/ctx";
import type { Task as TaskRow } from "@/lib/platform/db/generated/client";
import { Refusal } from "@/lib/platform/errors";
import { workspaceOf } from "@/lib/platform/files/paths";
import type { FileRef } from "@/lib/platform/files/types";
import { clip, escapeMarkdown, oneLine } from "@/lib/platform/text";
import { about, questionNeed } from "./needs";
import { isBlocking, nameOf, requireTask, TASK } from "./tasks";
import { TEXTS } from "./texts";
import { candidLines, keepResult, pendingWorkers, requestToWorkers, TO_ALL } from "./workers/handover";

const HINTED_RESULTS = 3;
const PROGRESS_LENGTH = 1_000;

const Label = z.string().trim().max(200);

const Question = z.object({
  text: z.string().trim().max(4_000),
  options: z.array(Label).max(8).optional(),
  default: Label.optional().describe("One of the options. With it you work on; without it you wait for the answer."),
});

async function askQuestion(
  tx: Tx,
  { user, run, stepId }: ToolCall,
  task: TaskRow,
  preface: string,
  question: z.infer<typeof Question>,
): Promise<ToolOutput> {
  const chosen = question.default || null;
  const [open] = await openNeeds(tx, user.id, { subject: task.threadId, kind: questionNeed.name });
  if (open && (chosen !== null || isBlocking(open.payload))) {
    throw new Refusal(
      "conflict",
      "Your earlier question is still open, and only one may be. Decide this one yourself, and say so in the result.",
      "之前的问题还没有答复，一次只能问一个。",
    );
  }
  if (open) await withdraw(tx, user.id, { id: open.id }, TEXTS[user.locale].withdrawn.replaced);
  const options = [...new Set([...(question.options ?? []), chosen ?? ""])].filter(Boolean);
  const payload = {
    ...about(task),
    runId: run.id,
    preface,
    text: withoutNotes(question.text),
    options,
    default: chosen,
  };
  const { threadId, conversationId } = task;
  await ask(tx, user, questionNeed, `step:${stepId}`, {
    subject: threadId,
    conversationId,
    payload,
    push: { threadId },
    awaited: chosen === null,
  });
  if (chosen === null) return { text: "Asked. You go on when the person answers.", turning: "wait" };
  return `Asked. Do not wait: work on with "${chosen}", and report "done" as usual. An answer, if any, comes as a message.`;
}

/** A line for each question of this run that the person did not answer, naming what was done instead. */
async function defaultsUsed(tx: Tx, { user, run }: ToolCall): Promise<string[]> {
  const where = { userId: user.id, subject: run.threadId, kind: questionNeed.name, state: { not: "answered" } };
  const t = TEXTS[user.locale];
  const plain = (text: string): string => escapeMarkdown(clip(oneLine(text), 40));
  const lines: string[] = [];
  for (const { payload, createdAt } of await tx.db.need.findMany({ where, orderBy: { seq: "asc" } })) {
    const { runId, text, default: chosen } = questionNeed.payload.parse(payload);
    if (runId !== run.id || chosen === null) continue;
    // Words sent to the task since may have been an answer, and code cannot tell.
    const since = {
      runId,
      createdAt: { gt: createdAt },
      OR: [{ body: { path: ["person"], equals: true } }, { key: { startsWith: TO_ALL } }],
      NOT: { key: { startsWith: "need:" } },
    };
    lines.push(
      ((await tx.db.entry.count({ where: since })) > 0 ? t.maybeDefault : t.usedDefault)(plain(text), plain(chosen)),
    );
  }
  return lines;
}

/** A delivered result without the heading and the hint that code put round it. */
export function bodyOf(result: string): string {
  return withoutHint(untitled(result).text);
}

async function deliver(tx: Tx, call: ToolCall, task: TaskRow, message: string, files: FileRef[]): Promise<ToolOutput> {
  const { user, stepId } = call;
  const earlier = await tx.db.message.count({ where: { userId: user.id, class: "result" }, take: HINTED_RESULTS });
  const requestId =
    (await personInputs(tx, call.run.id)).findLast(({ messageId }) => messageId)?.messageId ??
    (await requestToWorkers(tx, call.run)) ??
    task.originMessageId;
  const decided = [...(await candidLines(tx, task, call.run, user.locale)), ...(await defaultsUsed(tx, call))];
  const hint = earlier < HINTED_RESULTS ? [OUTBOX_TEXTS[user.locale].replyHint] : [];
  const text = titled(
    nameOf(task),
    [message, ...(decided.length > 0 ? [`> ${decided.join(" ")}`] : []), ...hint].join("\n\n"),
  );
  await say(tx, { id: task.conversationId, userId: user.id }, `step:${stepId}`, {
    class: "result",
    text,
    files,
    threadId: task.threadId,
    replyToId: requestId,
    awaited: !task.unattended || requestId !== null,
  });
  const names = files.map(({ path }) => path.slice(task.folder.length + 1)).join(", ");
  return { text: names ? `Delivered, with ${names}.` : "Delivered.", turning: { outcome: "done" } };
}

async function passUp(tx: Tx, call: ToolCall, task: TaskRow, text: string, files: FileRef[]): Promise<ToolOutput> {
  await keepResult(tx, task, { runId: call.run.id, text, files, decided: await defaultsUsed(tx, call) });
  return { text: "Passed to the lead.", turning: { outcome: "done" } };
}

export const taskReport: Tool = defineTool({
  name: "task_report",
  description:
    'Report on the task. "progress": one line for its page; nobody is notified. "needs_you": ask one question. ' +
    '"done": deliver the result, and end. "failed": say why, and end.',
  effect: "write",
  kinds: [TASK],
  essential: true,
  last: true,
  risk: () => ({ bookkeeping: true }),
  input: z.object({
    status: z.enum(["progress", "needs_you", "done", "failed"]),
    message: z.string().max(MESSAGE_LIMIT).optional().describe("Markdown, in the person's language"),
    question: Question.optional(),
  }),
  async run({ status, question, ...input }, call) {
    const { ctx, user, run } = call;
    const message = withoutNotes(input.message ?? "");
    const asked = status === "needs_you" && question?.text ? question : null;
    if (!message && !asked)
      throw new Refusal("invalid_input", `"${status}" needs a ${status === "needs_you" ? "question" : "message"}.`);
    const files =
      status === "done"
        ? await filesNamedIn(ctx, workspaceOf(user.id, run.agentId), run.pins.folder, message, aliasesOf(run.pins))
        : [];

    return async (tx) => {
      if (status === "progress") {
        await tx.db.task.updateMany({
          where: { id: run.subject, userId: user.id },
          data: { progress: clip(message, PROGRESS_LENGTH) },
        });
        return "Noted.";
      }
      if (await hasUnread(tx, run.threadId)) {
        throw new Refusal(
          "conflict",
          "Not sent: the person has just written. Take their message into account, then report again.",
          "没有发出：你刚发了新消息，需要先看。",
        );
      }
      // A failure would stop workers that the person may just have started.
      const pending =
        status === "done" ? await pendingOf(tx, run) : status === "failed" && (await pendingWorkers(tx, run));
      if (pending) throw new Refusal("conflict", `Not sent. ${pending.text}`);
      const task = await requireTask(tx, user.id, { id: run.subject });
      if (status === "needs_you")
        return askQuestion(tx, call, task, asked ? message : "", asked ?? { ...question, text: message });
      if (status === "done") return (task.parentId ? passUp : deliver)(tx, call, task, message, files);
      return {
        text: task.parentId ? "The lead has been told." : "The person has been told.",
        turning: { outcome: "failed", fault: { code: "reported", detail: message } },
      };
    };
  },
});
