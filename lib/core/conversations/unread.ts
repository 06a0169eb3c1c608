import { z } from "zod";
import type { Tx } from "@/lib/platform/ctx";
import { transact } from "@/lib/platform/db/transact";
import { type ById, NoInput, type Procedure, procedure } from "@/lib/platform/operation";
import { requireConversation, webChannelId } from "./conversations";
import { PUSHES } from "./messages";

/** Every page asks, so only the user's latest messages are looked through. */
const LOOK_BACK = 200;

/** Counts all that these conversations hold as seen. */
export async function noteShown(tx: Tx, userId: string, ids: string[]): Promise<void> {
  await tx.db.$executeRaw`
    UPDATE "Conversation" c SET "shownSeq" = COALESCE((SELECT max("seq") FROM "Message" WHERE "conversationId" = c."id"), 0)
    WHERE "userId" = ${userId} AND "id" = ANY(${ids}::text[])`;
}

/** A page has shown a conversation up to this message. No command, since a command makes every open page fetch again. */
export const markShown: Procedure<ById & { messageId: string }, ById> = procedure(
  z.object({ id: z.string().max(100), messageId: z.string().max(100) }),
  (ctx, user, { id, messageId }) =>
    transact(ctx, "chat", async (tx) => {
      const { shownSeq } = await requireConversation(tx, user.id, id);
      const shown = await tx.db.message.findFirst({
        where: { id: messageId, conversationId: id },
        select: { seq: true },
      });
      if (!shown) return { id };
      await tx.db.conversation.updateMany({
        where: { id, shownSeq: { lt: shown.seq } },
        data: { shownSeq: shown.seq },
      });
      const pushed = { conversationId: id, seq: { gt: shownSeq, lte: shown.seq }, class: { in: PUSHES } };
      // Only a push puts a mark on other pages.
      if (await tx.db.message.findFirst({ where: pushed, select: { id: true } })) tx.live.changed(tx, user.id);
      return { id };
    }),
);

/** The agents with a web conversation that holds a push which no page has shown. */
export const listAgentsWithNews: Procedure<object, string[]> = procedure(NoInput, async ({ db }, user) => {
  const rows = await db.$queryRaw<{ agentId: string }[]>`
    SELECT DISTINCT c."agentId"
    FROM (SELECT "conversationId", "seq", "class" FROM "Message" WHERE "userId" = ${user.id} ORDER BY "seq" DESC LIMIT ${LOOK_BACK}) m
      JOIN "Conversation" c ON c."id" = m."conversationId"
    WHERE m."class" = ANY(${PUSHES}::text[]) AND m."seq" > c."shownSeq" AND c."channelId" = ${webChannelId(user.id)} AND NOT c."closed"`;
  return rows.map(({ agentId }) => agentId);
});
