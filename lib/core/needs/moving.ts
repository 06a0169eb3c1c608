import type { Tx } from "@/lib/platform/ctx";
import type { Conversation, Message } from "@/lib/platform/db/generated/client";
import { openNeeds } from "./needs";

/**
 * Deletes the needs that quote a conversation's own talk: the closed ones of its threads, and those about sending its
 * messages. What still waits for the person stays.
 */
export async function dropNeedsQuoting(tx: Tx, { id, userId }: Conversation, threadIds: string[]): Promise<void> {
  const OR = [
    { subject: { in: threadIds }, state: { not: "open" } },
    { subject: id },
    { payload: { path: ["conversationId"], equals: id }, kind: "undelivered" },
  ];
  await tx.db.need.deleteMany({ where: { userId, OR } });
}

/** Gives a conversation's needs to another, which may be itself, and returns what asked each that still waits. */
export async function moveNeeds(
  tx: Tx,
  { id, userId }: Conversation,
  to: string,
): Promise<{ waiting: number; asking: Message[] }> {
  const waiting = (await openNeeds(tx, userId, { conversationId: id })).map((need) => need.id);
  const where = { conversationId: id, needId: { in: waiting }, state: { not: "withdrawn" } };
  const asking = await tx.db.message.findMany({ where, orderBy: { seq: "asc" }, distinct: "needId" });
  await tx.db.need.updateMany({ where: { userId, conversationId: id }, data: { conversationId: to } });
  return { waiting: waiting.length, asking };
}
