// A message that hooks must see first is stored at once, and waits. A job then hands it on, or blocks it.
import { z } from "zod";
import type { Scope, Tx } from "@/lib/platform/ctx";
import type { Conversation, Message, Prisma } from "@/lib/platform/db/generated/client";
import { wake } from "@/lib/platform/jobs/wake";
import type { Actor } from "@/lib/platform/operation";

export const SCREEN_JOB = "screen";

/** Why no agent has been given a message of the person's. */
export const Screening = z.enum(["waiting", "blocked", "stopped"]);
export type Screening = z.infer<typeof Screening>;

export async function firstWaiting(scope: Scope, conversationId: string): Promise<Message | null> {
  const [row] = await scope.db.$queryRaw<Message[]>`
    SELECT * FROM "Message" WHERE "conversationId" = ${conversationId} AND "screening" = 'waiting' ORDER BY "seq" LIMIT 1`;
  return row ?? null;
}

/** Whatever starts or ends a wait takes this lock, so that a message either waits behind another or finds it gone. */
export async function lockConversation(tx: Tx, id: string): Promise<Conversation | undefined> {
  const [row] = await tx.db.$queryRaw<
    Conversation[]
  >`SELECT * FROM "Conversation" WHERE "id" = ${id} FOR NO KEY UPDATE`;
  return row;
}

/** Has a message wait, if its user has a hook for messages or earlier ones still wait. `parcel` is for the job. */
export async function waits(tx: Tx, user: Actor, message: Message, parcel: Prisma.InputJsonObject): Promise<boolean> {
  const { id, conversationId } = message;
  if (!user.hookPoints?.includes("message") && !(await firstWaiting(tx, conversationId))) return false;
  await lockConversation(tx, conversationId);
  // While others wait the job is due or at work, and its row must not be locked after the conversation's.
  if (!(await firstWaiting(tx, conversationId))) await wake(tx, SCREEN_JOB, conversationId);
  await tx.db.message.updateMany({ where: { id }, data: { screening: "waiting", parcel } });
  return true;
}

/** Gives the message as it now is, or null if it waits no longer. A `screening` of null lets it pass. */
export async function endWait(
  tx: Tx,
  { id, userId }: Pick<Message, "id" | "userId">,
  screening: Exclude<Screening, "waiting"> | null,
): Promise<Message | null> {
  const [row] = await tx.db.$queryRaw<Message[]>`
    UPDATE "Message" SET "screening" = ${screening}, "parcel" = NULL
    WHERE "id" = ${id} AND "screening" = 'waiting' RETURNING *`;
  tx.live.changed(tx, userId);
  return row ?? null;
}

/** A stop is meant for what has not begun, too. False if nothing waited. */
export async function stopWaiting(tx: Tx, conversationId: string): Promise<boolean> {
  if (!(await firstWaiting(tx, conversationId))) return false;
  await lockConversation(tx, conversationId);
  const stopped = await tx.db.$executeRaw`
    UPDATE "Message" SET "screening" = 'stopped', "parcel" = NULL
    WHERE "conversationId" = ${conversationId} AND "screening" = 'waiting'`;
  return stopped > 0;
}

/** What waits on its way to a thread would start that again after a stop. */
export async function stopWaitingFor(tx: Tx, userId: string, threadId: string): Promise<void> {
  const where = { userId, threadId, screening: "waiting" };
  for (const message of await tx.db.message.findMany({ where, orderBy: { conversationId: "asc" } })) {
    await lockConversation(tx, message.conversationId);
    await endWait(tx, message, "stopped");
  }
}
