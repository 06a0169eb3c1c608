import { z } from "zod";
import { WEB } from "@/lib/adapters/channels/web";
import type { Scope, Tx } from "@/lib/platform/ctx";
import type { Message as MessageRow, Prisma } from "@/lib/platform/db/generated/client";
import { FileRef } from "@/lib/platform/files/types";
import { newId } from "@/lib/platform/ids";
import { wake } from "@/lib/platform/jobs/wake";
import { type Actor, Paging, type Procedure, procedure } from "@/lib/platform/operation";
import { storable } from "@/lib/platform/text";

export const INBOUND = "inbound";
export const DIGEST = "digest";
/** The line that asks for an "ok" before a window closes. */
export const WINDOW_LINE = "window";
/** What the agent says unasked, as opposed to a reply. */
export const PUSHES: string[] = ["result", "need", "reminder"];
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
  class: "reply" | "reminder" | "need" | "result" | typeof DIGEST | typeof WINDOW_LINE;
  needId?: string | null;
  /** The person is waiting for it, so the daily cap leaves it alone. */
  awaited?: boolean;
  /** It is of no use from then on, and is withdrawn if it has not gone. */
  staleAt?: Date | null;
  /** It quotes text from outside, such as a calendar's. */
  outside?: boolean;
};

export const OUTBOX_STATES = ["pending", "held", "sent", "merged", "withdrawn", "unknown", "failed"] as const;
export type OutboxState = (typeof OUTBOX_STATES)[number];

export type Message = {
  id: string;
  from: string;
  to: string;
  content: string;
  files: FileRef[];
  replyTo: string | null;
  createdAt: Date;
};

/** Starts the key of a message that shows instructions which the person has yet to accept. */
export const PROPOSED = "proposed:";

/** What a model is told of a message. Of proposed instructions, that is only their heading. */
export function toldOf({ key, text }: Pick<MessageRow, "key" | "text">): string {
  return key.startsWith(PROPOSED) ? (text.split("\n")[0] ?? "") : text;
}

/** Background work wrote it, and may have read text from outside first. */
export function isWrittenByWork(row: Pick<MessageRow, "class" | "outside">): boolean {
  return row.outside || row.class === "result" || row.class === "need" || row.class === DIGEST;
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
  fields: Omit<Saying, "class"> & { class: string; serviceId?: string; state?: OutboxState },
): Promise<MessageRow | null> {
  const { files = [], replyToId = null, threadId = null, subject = null, needId = null, state = null } = fields;
  const { serviceId = null, awaited = false, staleAt = null, outside = false } = fields;
  const now = tx.clock.now();
  const [row] = await tx.db.$queryRaw<MessageRow[]>`
    WITH stored AS (
      INSERT INTO "Message" ("id", "userId", "conversationId", "key", "class", "text", "files", "replyToId", "threadId",
        "subject", "needId", "serviceId", "awaited", "staleAt", "outside", "state", "dueAt", "createdAt")
      VALUES (${newId()}, ${userId}, ${conversationId}, ${key}, ${fields.class}, ${storable(fields.text)},
        ${JSON.stringify(files)}::jsonb, ${replyToId}, ${threadId}, ${subject}, ${needId}, ${serviceId}, ${awaited},
        ${staleAt}, ${outside}, ${state}, ${state && now}, ${now})
      ON CONFLICT DO NOTHING RETURNING *),
    unarchived AS (
      UPDATE "Conversation" SET "archivedAt" = NULL WHERE "archivedAt" IS NOT NULL
        AND "id" = (SELECT COALESCE("sideOfId", "id") FROM "Conversation" WHERE "id" = ${conversationId})
        AND EXISTS (SELECT FROM stored WHERE "class" <> ${DIGEST}))
    SELECT * FROM stored`;
  tx.live.changed(tx, userId);
  return row ?? null;
}

/** Stores what the person said. Null if this key was stored before. */
export function hear(
  tx: Tx,
  conversation: ConversationRef,
  key: string,
  content: Content & { serviceId?: string },
): Promise<MessageRow | null> {
  return store(tx, conversation, key, { ...content, class: INBOUND });
}

async function queue(
  tx: Tx,
  conversation: ConversationRef,
  key: string,
  fields: Parameters<typeof store>[3],
): Promise<MessageRow | null> {
  const stored = await store(tx, conversation, key, { ...fields, state: "pending" });
  if (stored) await wake(tx, "outbox", conversation.id);
  return stored;
}

/** The only way to a person. A repeated key says nothing more, and gives null. */
export function say(tx: Tx, conversation: ConversationRef, key: string, saying: Saying): Promise<MessageRow | null> {
  return queue(tx, conversation, key, saying);
}

/** Says a message again in another conversation, which it may have come from. */
export async function copyMessage(tx: Tx, to: ConversationRef, message: MessageRow): Promise<void> {
  const { key, text, threadId, subject, needId, awaited, staleAt, outside } = message;
  const files = filesOf(message);
  const copy = { class: message.class, text, files, threadId, subject, needId, awaited, staleAt, outside };
  if (!(await queue(tx, to, key, copy))) await queue(tx, to, `copy:${message.id}`, copy);
}

type Delivery = Pick<MessageRow, "reason" | "dueAt" | "sentAt" | "forced" | "digestId" | "card" | "missed"> & {
  state: OutboxState;
  fit: Prisma.InputJsonObject;
};

/** Moves messages through the outbox. */
export async function setDelivery(tx: Tx, userId: string, ids: string[], delivery: Partial<Delivery>): Promise<void> {
  if (ids.length > 0) await tx.db.message.updateMany({ where: { id: { in: ids }, userId }, data: delivery });
}

/** A later state leaves the mark, so that what was once held can be counted. */
export async function markHeld(tx: Tx, userId: string, ids: string[]): Promise<void> {
  await tx.db.message.updateMany({
    where: { id: { in: ids }, userId, heldAt: null },
    data: { heldAt: tx.clock.now() },
  });
}

/** Only for a digest that never went. */
export async function dropMessage(tx: Tx, { id, userId }: Pick<MessageRow, "id" | "userId">): Promise<void> {
  await tx.db.message.deleteMany({ where: { id, userId, class: DIGEST } });
}

/** The message, the person's or the agent's, that has this id at the service. */
export async function messageAt(scope: Scope, conversationId: string, serviceId: string): Promise<MessageRow | null> {
  const where = { conversationId, serviceId };
  const send = await scope.db.send.findFirst({ where, select: { message: true } });
  return send?.message ?? scope.db.message.findFirst({ where, orderBy: { seq: "desc" } });
}

/** The latest messages of a conversation, oldest first. A digest is left out, since it only repeats others. */
export async function recentMessages(
  scope: Scope,
  conversation: ConversationRef,
  count: number,
): Promise<MessageRow[]> {
  const where = { conversationId: conversation.id, userId: conversation.userId, class: { not: DIGEST } };
  return (await scope.db.message.findMany({ where, orderBy: { seq: "desc" }, take: count })).reverse();
}

export const listMessages: Procedure<Paging & { agentId?: string }, Message[]> = procedure(
  Paging.extend({ agentId: z.string().max(100).optional() }),
  async (ctx, user, { agentId, limit, offset }) => {
    const delivered = [
      { class: INBOUND },
      { state: { in: ["sent", "merged"] } },
      { conversation: { channel: { kind: WEB } } },
    ];
    const conversation = { agentId, sideOfId: null };
    const rows = await ctx.db.message.findMany({
      where: { userId: user.id, class: { not: DIGEST }, copyOf: null, conversation, OR: delivered },
      include: { conversation: { select: { agentId: true } } },
      orderBy: { seq: "desc" },
      take: limit,
      skip: offset,
    });
    return rows.map((row) => messageOfRow(row, user, row.conversation.agentId));
  },
);
