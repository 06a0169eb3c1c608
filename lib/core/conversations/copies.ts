// A branch shows copies of the messages before it. A copy asks nothing, leads to no task and is never sent.
import { withoutLinkSecrets } from "@/lib/core/accounts/links";
import type { Tx } from "@/lib/platform/ctx";
import type { Message } from "@/lib/platform/db/generated/client";
import { newId } from "@/lib/platform/ids";
import { type ConversationRef, filesOf } from "./messages";
import { noteShown } from "./unread";

/** The id by which threads, memories and items know a message. */
export const originalId = ({ id, copyOf }: Pick<Message, "id" | "copyOf">): string => copyOf ?? id;

/** `messages` are oldest first. */
export async function copyInto(tx: Tx, to: ConversationRef, messages: Message[]): Promise<void> {
  const copies = messages.map((message) => ({ message, id: newId() }));
  const ids = new Map(copies.map(({ message, id }) => [message.id, id]));
  const data = copies.map(({ message, id }) => {
    const { key, subject, outside, createdAt } = message;
    const text = withoutLinkSecrets(message.text);
    return {
      ...{ id, userId: to.userId, conversationId: to.id, copyOf: originalId(message) },
      ...{ key, class: message.class, text, files: filesOf(message), subject, outside, createdAt },
      replyToId: ids.get(message.replyToId ?? "") ?? null,
    };
  });
  await tx.db.message.createMany({ data });
  await noteShown(tx, to.userId, [to.id]);
}

/**
 * Deletes all of a conversation's messages. Where branches repeat one, the oldest copy becomes the original and takes
 * its id, so that it can be searched, and what was forgotten from it stays so.
 */
export async function deleteMessages(tx: Tx, { id, userId }: ConversationRef): Promise<void> {
  await tx.db.$executeRaw`DELETE FROM "Message" WHERE "conversationId" = ${id} AND "userId" = ${userId}`;
  await tx.db.$executeRaw`
    WITH heir AS (
      SELECT DISTINCT ON ("copyOf") "id", "copyOf", "conversationId" FROM "Message" m
      WHERE "userId" = ${userId} AND "copyOf" IS NOT NULL AND NOT EXISTS (SELECT FROM "Message" WHERE "id" = m."copyOf")
      ORDER BY "copyOf", "seq"),
    changed AS (
      SELECT m."id", own."copyOf" AS "newId", quoted."copyOf" AS "quotedId"
      FROM "Message" m LEFT JOIN heir own ON own."id" = m."id" LEFT JOIN heir quoted ON quoted."id" = m."replyToId"
      WHERE m."conversationId" IN (SELECT "conversationId" FROM heir) AND (own."id" IS NOT NULL OR quoted."id" IS NOT NULL))
    UPDATE "Message" m SET "id" = COALESCE(c."newId", m."id"), "replyToId" = COALESCE(c."quotedId", m."replyToId"),
      "copyOf" = CASE WHEN c."newId" IS NULL THEN m."copyOf" END
    FROM changed c WHERE c."id" = m."id"`;
}
