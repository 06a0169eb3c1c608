import { z } from "zod";
import { WEB } from "@/lib/adapters/channels/web";
import type { Scope, Tx } from "@/lib/platform/ctx";
import type { Message as MessageRow } from "@/lib/platform/db/generated/client";
import { FileRef } from "@/lib/platform/files/types";
import { newId } from "@/lib/platform/ids";
import { wake } from "@/lib/platform/jobs/wake";
import { type Actor, Paging, type Procedure, procedure } from "@/lib/platform/operation";
import { storable } from "@/lib/platform/text";

export const INBOUND = "inbound";
export const MESSAGE_LIMIT = 100_000;

export type ConversationRef = { id: string; userId: string };

type Content = {
  text: string;
  files?: FileRef[];
  replyToId?: string | null;
  /** The thread that a reply to this message enters. */
  threadId?: string | null;
  /** What it is about when that has no thread, such as a rule. */
  subject?: string | null;
};

export type Saying = Content & {
  class: "reply" | "reminder" | "need" | "result";
  needId?: string;
};

export type OutboxState = "pending" | "held" | "sent" | "merged" | "withdrawn" | "unknown" | "failed";

export type Message = {
  id: string;
  from: string;
  to: string;
  content: string;
  files: FileRef[];
  replyTo: string | null;
  createdAt: Date;
};

/** Background work wrote it, and may have read text from outside first. */
export function isWrittenByWork(row: Pick<MessageRow, "class">): boolean {
  return row.class === "result" || row.class === "need";
}

export function filesOf(row: Pick<MessageRow, "files">): FileRef[] {
  return z.array(FileRef).parse(row.files);
}

export function messageOfRow(row: MessageRow, user: Actor, agentId: string): Message {
  const [person, agent] = [`user:${user.name}`, `agent:${agentId}`];
  const [from, to] = row.class === INBOUND ? [person, agent] : [agent, person];
  const { id, text: content, replyToId: replyTo, createdAt } = row;
  return { id, from, to, content, files: filesOf(row), replyTo, createdAt };
}

async function store(
  tx: Tx,
  { id: conversationId, userId }: ConversationRef,
  key: string,
  fields: Content & { class: string; needId?: string; state?: OutboxState },
): Promise<MessageRow | null> {
  const { files = [], replyToId = null, threadId = null, subject = null, needId = null, state = null } = fields;
  const now = tx.clock.now();
  const [row] = await tx.db.$queryRaw<MessageRow[]>`
    INSERT INTO "Message" ("id", "userId", "conversationId", "key", "class", "text", "files", "replyToId", "threadId",
      "subject", "needId", "state", "dueAt", "createdAt")
    VALUES (${newId()}, ${userId}, ${conversationId}, ${key}, ${fields.class}, ${storable(fields.text)},
      ${JSON.stringify(files)}::jsonb, ${replyToId}, ${threadId}, ${subject}, ${needId}, ${state}, ${state && now}, ${now})
    ON CONFLICT DO NOTHING RETURNING *`;
  tx.live.changed(tx, userId);
  return row ?? null;
}

/** Stores what the person said. Null if this key was stored before. */
export function hear(tx: Tx, conversation: ConversationRef, key: string, content: Content): Promise<MessageRow | null> {
  return store(tx, conversation, key, { ...content, class: INBOUND });
}

/** The only way to a person. A repeated key says nothing more. */
export async function say(tx: Tx, conversation: ConversationRef, key: string, saying: Saying): Promise<void> {
  const stored = await store(tx, conversation, key, { ...saying, state: "pending" });
  if (stored) await wake(tx, "outbox", conversation.id);
}

/** Moves a message through the outbox. */
export async function setDelivery(
  tx: Tx,
  message: Pick<MessageRow, "id" | "userId">,
  delivery: { state: OutboxState; reason: string | null; dueAt?: Date },
): Promise<void> {
  await tx.db.message.updateMany({ where: { id: message.id, userId: message.userId }, data: delivery });
}

/** Puts the user's held messages back in the queue, and gives their conversations. */
export async function releaseHeld(tx: Tx, userId: string): Promise<string[]> {
  const released = await tx.db.message.updateManyAndReturn({
    where: { userId, state: "held" },
    data: { state: "pending", reason: null },
    select: { conversationId: true },
  });
  return [...new Set(released.map(({ conversationId }) => conversationId))];
}

/** The latest messages of a conversation, oldest first. */
export async function recentMessages(
  scope: Scope,
  conversation: ConversationRef,
  count: number,
): Promise<MessageRow[]> {
  const where = { conversationId: conversation.id, userId: conversation.userId };
  return (await scope.db.message.findMany({ where, orderBy: { seq: "desc" }, take: count })).reverse();
}

export const listMessages: Procedure<Paging & { agentId?: string }, Message[]> = procedure(
  Paging.extend({ agentId: z.string().max(100).optional() }),
  async (ctx, user, { agentId, limit, offset }) => {
    const delivered = [{ class: INBOUND }, { state: "sent" }, { conversation: { channel: { kind: WEB } } }];
    const rows = await ctx.db.message.findMany({
      where: { userId: user.id, conversation: { agentId }, OR: delivered },
      include: { conversation: { select: { agentId: true } } },
      orderBy: { seq: "desc" },
      take: limit,
      skip: offset,
    });
    return rows.map((row) => messageOfRow(row, user, row.conversation.agentId));
  },
);
