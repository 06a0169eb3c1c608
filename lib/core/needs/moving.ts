import type { Tx } from "@/lib/platform/ctx";
import type { Conversation, Message, Prisma } from "@/lib/platform/db/generated/client";
import { openNeeds } from "./needs";

/** Only for those that quote a conversation which is being deleted. */
export async function dropNeeds(tx: Tx, userId: string, which: Prisma.NeedWhereInput[]): Promise<void> {
  await tx.db.need.deleteMany({ where: { userId, OR: which } });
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
