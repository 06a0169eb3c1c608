import { z } from "zod";
import { isOnWeb, requireConversation } from "@/lib/core/conversations/conversations";
import { say } from "@/lib/core/conversations/messages";
import { stopWaiting } from "@/lib/core/conversations/screening";
import { stopRun } from "@/lib/core/runs/lifecycle";
import { data, note } from "@/lib/core/runs/markup";
import { type ThreadRef, tell, wakeThread } from "@/lib/core/runs/threads";
import { CHAT } from "@/lib/features/tasks/chat-tools";
import type { Tx } from "@/lib/platform/ctx";
import type { Conversation } from "@/lib/platform/db/generated/client";
import { type ById, type Command, command } from "@/lib/platform/operation";
import { RECEIPT_MARK } from "./kind";
import { TEXTS } from "./texts";

/** The end is enough to go on from. */
const TOLD_LENGTH = 2_000;

/** What the person was reading stays on the page, and the model learns of it, so that "go on" has a meaning. */
async function keepWritten(tx: Tx, to: Conversation, thread: ThreadRef, runId: string, text: string): Promise<void> {
  await say(tx, to, `written:${runId}`, { class: "reply", text: text.replaceAll(RECEIPT_MARK, "-") });
  const end = [...text].slice(-TOLD_LENGTH).join("");
  const told = note(`The person stopped your reply. What they saw of it ends:\n${data(end)}`);
  await tell(tx, thread, `written:${runId}`, { text: told }, "quiet");
}

/** Stops a conversation's turn. With `runId` only that one, so that a late press cannot stop the next. */
export const stopReply: Command<ById & { runId?: string }, { stopped: boolean }> = command(
  z.object({ id: z.string().min(1).max(100), runId: z.string().min(1).max(100).optional() }),
  async (tx, user, { id, runId }) => {
    const conversation = await requireConversation(tx, user.id, id);
    const { threadId, agentId } = conversation;
    if (!threadId) return { stopped: false };
    const thread = { id: threadId, userId: user.id, agentId, kind: CHAT };
    // Takes the lock under which a run ends.
    await wakeThread(tx, thread);
    const run = await tx.db.run.findFirst({ where: { id: runId, threadId, userId: user.id, endedAt: null } });
    if (!run) return { stopped: false };
    if (run.draft && isOnWeb(conversation)) await keepWritten(tx, conversation, thread, run.id, run.draft);
    await stopWaiting(tx, id);
    await stopRun(tx, user, thread);
    await say(tx, conversation, `stopped:${run.id}`, { class: "reply", text: TEXTS[user.locale].stoppedReply });
    return { stopped: true };
  },
);
