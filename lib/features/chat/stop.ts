import { z } from "zod";
import { isOnWeb, requireConversation } from "@/lib/core/conversations/conversations";
import { say } from "@/lib/core/conversations/messages";
import { firstWaiting, lockConversation, stopWaiting } from "@/lib/core/conversations/screening";
import { stopRun } from "@/lib/core/runs/lifecycle";
import { data, note } from "@/lib/core/runs/markup";
import { type ThreadRef, tell, wakeThread } from "@/lib/core/runs/threads";
import { CHAT } from "@/lib/features/tasks/chat-tools";
import type { Tx } from "@/lib/platform/ctx";
import type { Conversation } from "@/lib/platform/db/generated/client";
import { type Actor, type ById, type Command, command } from "@/lib/platform/operation";
import { RECEIPT_MARK } from "./kind";
import { TEXTS } from "./texts";

/** Starts the key of what a stopped reply had written. */
export const WRITTEN = "written:";

/** The end is enough to go on from. */
const TOLD_LENGTH = 2_000;

/** What the person was reading stays on the page, and the model learns of it, so that "go on" has a meaning. */
async function keepWritten(tx: Tx, to: Conversation, thread: ThreadRef, runId: string, text: string): Promise<void> {
  await say(tx, to, WRITTEN + runId, { class: "reply", text: text.replaceAll(RECEIPT_MARK, "-") });
  const end = [...text].slice(-TOLD_LENGTH).join("");
  const told = note(`The person stopped your reply. What they saw of it ends:\n${data(end)}`);
  await tell(tx, thread, WRITTEN + runId, { text: told }, "quiet");
}

/** Gives the id of the run that it stopped. */
async function stopOpen(tx: Tx, user: Actor, conversation: Conversation, runId?: string): Promise<string | null> {
  const { threadId, agentId } = conversation;
  if (!threadId) return null;
  const thread = { id: threadId, userId: user.id, agentId, kind: CHAT };
  // Takes the lock under which a run ends.
  await wakeThread(tx, thread);
  const run = await tx.db.run.findFirst({ where: { id: runId, threadId, userId: user.id, endedAt: null } });
  if (!run) return null;
  if (run.draft && isOnWeb(conversation)) await keepWritten(tx, conversation, thread, run.id, run.draft);
  await stopRun(tx, user, thread);
  return run.id;
}

/** Stops a conversation's turn, and what waits for a hook. With `runId` only that turn, so that a late press cannot stop the next. */
export const stopReply: Command<ById & { runId?: string }, { stopped: boolean }> = command(
  z.object({ id: z.string().min(1).max(100), runId: z.string().min(1).max(100).optional() }),
  async (tx, user, { id, runId }) => {
    const found = await requireConversation(tx, user.id, id);
    // Before the run's job, as a message takes them.
    const conversation = (await lockConversation(tx, id)) ?? found;
    const ended = await stopOpen(tx, user, conversation, runId);
    if (runId && !ended) return { stopped: false };
    const cause = ended ?? (await firstWaiting(tx, id))?.id;
    if (!cause) return { stopped: false };
    await stopWaiting(tx, id);
    await say(tx, conversation, `stopped:${cause}`, { class: "reply", text: TEXTS[user.locale].stoppedReply });
    return { stopped: true };
  },
);
