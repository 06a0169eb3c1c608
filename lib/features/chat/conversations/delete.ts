import {
  holdWebConversation,
  isNamed,
  updateConversation,
  webConversation,
} from "@/lib/core/conversations/conversations";
import { deleteMessages } from "@/lib/core/conversations/copies";
import { copyMessage, say } from "@/lib/core/conversations/messages";
import { sideOf } from "@/lib/core/conversations/named";
import { closeForGood, dropConversation, freezeConversation } from "@/lib/core/conversations/removal";
import { dropNeeds, moveNeeds } from "@/lib/core/needs/moving";
import { undeliveredNeed } from "@/lib/core/outbox/undelivered";
import { eraseThreads } from "@/lib/core/runs/erasure";
import { stopRun } from "@/lib/core/runs/lifecycle";
import { moveDrafts } from "@/lib/features/github/drafts/moving";
import { unknownNeed } from "@/lib/features/github/drafts/outcomes";
import { reviewNeed } from "@/lib/features/github/drafts/review";
import { moveRules } from "@/lib/features/rules/moving";
import { keepResultsFrom, moveTasks } from "@/lib/features/tasks/moving";
import { later } from "@/lib/platform/clock";
import type { Tx } from "@/lib/platform/ctx";
import type { Conversation, Message } from "@/lib/platform/db/generated/client";
import type { Job } from "@/lib/platform/jobs/job";
import { wake } from "@/lib/platform/jobs/wake";
import { type Actor, ById, type Command, command } from "@/lib/platform/operation";
import { HOUR } from "@/lib/platform/wall";
import { type Moved, TEXTS } from "./texts";

/** `sideId` went with it. `moved` is what still goes on, and now reports to the conversation `movedTo`. */
export type Deleted = ById & { sideId: string | null; moved: Moved; movedTo: string };

const NOTHING: Moved = { tasks: 0, rules: 0, needs: 0, drafts: 0 };

const isAny = (moved: Moved): boolean => Object.values(moved).some((count) => count > 0);

/** Leaves the conversation frozen, with nothing that its row would take along. `asking` are its open needs' messages. */
async function handOver(tx: Tx, from: Conversation, to: string): Promise<{ moved: Moved; asking: Message[] }> {
  const { id, userId } = from;
  // Jobs' rows come first, since their commits hold those while they add to the conversation.
  const early = await moveRules(tx, userId, id, to);
  await wake(tx, "outbox", id);
  await freezeConversation(tx, id);
  const rules = early + (await moveRules(tx, userId, id, to));
  const [tasks, drafts] = [await moveTasks(tx, userId, id, to), await moveDrafts(tx, userId, id, to)];
  const { waiting: needs, asking } = await moveNeeds(tx, from, to);
  return { moved: { tasks, rules, needs, drafts }, asking };
}

/** A run keeps the conversation that it began with, and may say or ask something there until it ends. */
async function isPinned({ db }: Tx, { id, userId }: Conversation): Promise<boolean> {
  const open = { userId, state: { in: ["queued", "running", "waiting"] } };
  return (await db.run.count({ where: { ...open, pins: { path: ["conversationId"], equals: id } } })) > 0;
}

/** Stops its turn and takes out all that was said. Given itself as `heir`, a conversation stays, with its work. */
async function erase(tx: Tx, user: Actor, conversation: Conversation, heir: Conversation): Promise<Moved> {
  const { id, userId } = conversation;
  const where = { userId, subject: id };
  const threads = await tx.db.thread.findMany({ where, orderBy: { id: "asc" } });
  for (const thread of threads) await stopRun(tx, user, thread);
  const threadIds = threads.map((thread) => thread.id);
  // A draft belongs to the thread that wrote it, and its next need is numbered after its earlier ones.
  const drafting = await tx.db.thread.findMany({ where: { ...where, drafts: { some: {} } }, select: { id: true } });
  const kept = drafting.map((thread) => thread.id);
  const aboutDrafts = { subject: { in: kept }, kind: { in: [reviewNeed.name, unknownNeed.name] } };
  await dropNeeds(tx, userId, [
    { subject: { in: threadIds }, state: { not: "open" }, NOT: aboutDrafts },
    { subject: id },
    { kind: undeliveredNeed.name, payload: { path: ["conversationId"], equals: id } },
  ]);
  const { moved, asking } = await handOver(tx, conversation, heir.id);

  await eraseThreads(tx, userId, threadIds, { kept, heir: heir.id });
  await keepResultsFrom(tx, userId, id);
  await deleteMessages(tx, conversation);
  // Its message may not have been delivered yet, which starts an approval's clock.
  for (const message of asking) await copyMessage(tx, heir, message);
  if (heir.id === id) return updateConversation(tx, id, { threadId: null }).then(() => NOTHING);

  await closeForGood(tx, conversation);
  if (isAny(moved) || (await isPinned(tx, conversation))) await wake(tx, pruneConversation, id, later(tx.clock, HOUR));
  else await dropConversation(tx, id);
  return moved;
}

/** Deletes a web conversation and its side chat for good. An agent's main conversation is emptied instead. */
export const deleteConversation: Command<ById, Deleted> = command(ById, async (tx, user, { id }) => {
  // A side chat's lock comes after that of the conversation beside it.
  const beside = (await tx.db.conversation.findFirst({ where: { id, userId: user.id } }))?.sideOfId;
  const main = beside ? await holdWebConversation(tx, user.id, beside) : null;
  const conversation = await holdWebConversation(tx, user.id, id);
  const heir =
    main ?? (isNamed(conversation) ? await webConversation(tx, user.id, conversation.agentId) : conversation);
  const side = await sideOf(tx, id);
  // What it hands over is then counted and passed on with the rest.
  if (side) await erase(tx, user, await holdWebConversation(tx, user.id, side.id), conversation);
  const moved = await erase(tx, user, conversation, heir);
  if (isAny(moved)) await say(tx, heir, `deleted:${id}`, { class: "reply", text: TEXTS[user.locale].moved(moved) });
  return { id, sideId: side?.id ?? null, moved, movedTo: heir.id };
});

/** Removes the row of a deleted conversation, once no run can write to it and the outbox has passed on what one did. */
export const pruneConversation: Job = {
  name: "prune-conversation",
  priority: "background",
  run: (_ctx, id, lease) =>
    lease.commit(async (tx) => {
      const conversation = await tx.db.conversation.findFirst({ where: { id, closed: true } });
      if (!conversation) return null;
      await handOver(tx, conversation, (await webConversation(tx, conversation.userId, conversation.agentId)).id);
      const unsent = await tx.db.message.count({ where: { conversationId: id, state: { in: ["pending", "held"] } } });
      if (unsent > 0 || (await isPinned(tx, conversation))) return later(tx.clock, HOUR);
      await dropConversation(tx, id);
      return null;
    }),
};
