import { z } from "zod";
import { WEB } from "@/lib/adapters/channels/web";
import { settingsOf } from "@/lib/core/accounts/settings";
import { requireAgent } from "@/lib/core/agents/agents";
import type { Scope, Tx } from "@/lib/platform/ctx";
import type { Channel, Conversation, Prisma } from "@/lib/platform/db/generated/client";
import { Refusal } from "@/lib/platform/errors";
import { newId } from "@/lib/platform/ids";
import { wake } from "@/lib/platform/jobs/wake";
import { type Actor, Paging, type Procedure, procedure } from "@/lib/platform/operation";
import { adapterOf } from "./channels";
import { isDiverted, limitOf } from "./limit";

type Place = Pick<Conversation, "userId" | "agentId" | "channelId" | "address">;

export const webChannelId = (userId: string): string => `${WEB}-${userId}`;

export const isOnWeb = ({ channelId, userId }: Place): boolean => channelId === webChannelId(userId);

/** The address of the web conversation that every agent has. The others' is the name that they were made with, in lower
 * case, or else their id. A new title leaves it as it is. */
export const DEFAULT = "default";

export const isNamed = (place: Place): boolean => isOnWeb(place) && place.address !== DEFAULT;

/** Leaves out the deleted. On the web nothing else closes a conversation. */
const notDeleted = (userId: string): Prisma.ConversationWhereInput => ({
  NOT: { channelId: webChannelId(userId), closed: true },
});

/** Holds the grant of its folder. */
export const holderOf = (conversationId: string): string => `conversation:${conversationId}`;

function noSuchConversation(): Refusal {
  return new Refusal("not_found", "There is no such conversation.", "没有找到这个对话。");
}

export async function requireConversation(scope: Scope, userId: string, id: string): Promise<Conversation> {
  const found = await scope.db.conversation.findFirst({ where: { id, userId, ...notDeleted(userId) } });
  if (!found) throw noSuchConversation();
  return found;
}

/** A web conversation, locked as a message from the person locks it. */
export async function holdWebConversation(tx: Tx, userId: string, id: string): Promise<Conversation> {
  const where = { id, userId, channelId: webChannelId(userId), closed: false };
  const [held] = await tx.db.conversation.updateManyAndReturn({ where, data: { closed: false } });
  if (held) return held;
  await requireConversation(tx, userId, id);
  throw new Refusal(
    "conflict",
    "That conversation is in a chat app, and not on the web.",
    "这个对话在聊天软件里，不是网页对话。",
  );
}

function webPlace(userId: string, agentId: string): Place {
  return { userId, agentId, channelId: webChannelId(userId), address: DEFAULT };
}

export function findWebConversation(scope: Scope, userId: string, agentId: string): Promise<Conversation | null> {
  return scope.db.conversation.findUnique({ where: { userId_agentId_channelId_address: webPlace(userId, agentId) } });
}

async function makeWebChannel(tx: Tx, userId: string): Promise<void> {
  const data = { id: webChannelId(userId), userId, kind: WEB, createdAt: tx.clock.now() };
  await tx.db.channel.createMany({ data, skipDuplicates: true });
}

/** The user's web channel, made on first use, and locked. */
export async function webChannel(tx: Tx, userId: string): Promise<Channel> {
  await makeWebChannel(tx, userId);
  return tx.db.channel.update({ where: { id: webChannelId(userId) }, data: { kind: WEB } });
}

/** The user's default web conversation with an agent, made on first use. */
export async function webConversation(tx: Tx, userId: string, agentId: string): Promise<Conversation> {
  const found = await findWebConversation(tx, userId, agentId);
  if (found) return found;
  await requireAgent(tx, userId, agentId);
  await makeWebChannel(tx, userId);
  return ensureConversation(tx, webPlace(userId, agentId), "");
}

/** The web conversation, noting that the person wrote. It is locked, so that their messages are taken one at a time. */
export async function inboundOnWeb(tx: Tx, userId: string, agentId: string, id?: string): Promise<Conversation> {
  const data = { lastInboundAt: tx.clock.now() };
  const where = { ...webPlace(userId, agentId), ...(id && { id, address: undefined, closed: false }) };
  const [found] = await tx.db.conversation.updateManyAndReturn({ where, data });
  if (id && !found) {
    throw new Refusal(
      "not_found",
      "conversationId: this agent has no such web conversation.",
      "这个助手没有这个网页对话。",
    );
  }
  return found ?? tx.db.conversation.update({ where: { id: (await webConversation(tx, userId, agentId)).id }, data });
}

/** The same for a conversation in a chat app, which is made or reopened. `at` is by the service's clock. */
export async function conversationAt(
  tx: Tx,
  place: Place,
  { group, title, at }: { group: boolean; title: string; at: Date },
): Promise<Conversation> {
  const now = tx.clock.now();
  const id = newId();
  const [row] = await tx.db.$queryRaw<Conversation[]>`
    INSERT INTO "Conversation" AS c ("id", "userId", "agentId", "channelId", "address", "group", "title",
      "lastInboundAt", "createdAt")
    VALUES (${id}, ${place.userId}, ${place.agentId}, ${place.channelId}, ${place.address}, ${group}, ${title},
      ${at < now ? at : now}, ${now})
    ON CONFLICT ("userId", "agentId", "channelId", "address") DO UPDATE SET
      "title" = COALESCE(NULLIF(EXCLUDED."title", ''), c."title"), "closed" = false, "blocked" = false,
      "readUntil" = CASE WHEN c."closed" THEN EXCLUDED."createdAt" ELSE c."readUntil" END,
      "lastInboundAt" = GREATEST(c."lastInboundAt", EXCLUDED."lastInboundAt")
    RETURNING *`;
  if (!row) throw new Error("a conversation was not stored");
  // So that a rule made here can be pointed at the web.
  if (row.id === id) await webConversation(tx, place.userId, place.agentId);
  return row;
}

/** The conversation at a place, made if there is none, without noting that the person wrote. */
export async function ensureConversation(tx: Tx, place: Place, title: string): Promise<Conversation> {
  const data = { ...place, title, id: newId(), createdAt: tx.clock.now() };
  await tx.db.conversation.createMany({ data, skipDuplicates: true });
  return tx.db.conversation.findUniqueOrThrow({ where: { userId_agentId_channelId_address: place } });
}

export async function isGroup(scope: Scope, id: string): Promise<boolean> {
  const [row] = await scope.db.$queryRaw<{ group: boolean }[]>`SELECT "group" FROM "Conversation" WHERE "id" = ${id}`;
  return row?.group ?? false;
}

type Which = { channelId: string; userId?: string; address?: string };

/** From now on their messages go to the web. */
export async function closeConversations(tx: Tx, which: Which): Promise<void> {
  const data = { closed: true, blocked: false, failedAt: null, waitUntil: null };
  const closed = await tx.db.conversation.updateManyAndReturn({ where: which, data, select: { id: true } });
  for (const { id } of closed) await wake(tx, "outbox", id);
}

/** What was written while they were closed stays unread. */
export async function reopenConversations(tx: Tx, which: Which): Promise<void> {
  await tx.db.conversation.updateMany({
    where: { ...which, closed: true },
    data: { closed: false, readUntil: tx.clock.now() },
  });
}

/** Follows a chat to its new address, or closes it if the person has begun another conversation there already. */
export async function moveConversation(tx: Tx, conversation: Conversation, address: string): Promise<void> {
  const { id, userId, agentId, channelId } = conversation;
  const free = (await tx.db.conversation.count({ where: { userId, agentId, channelId, address } })) === 0;
  await tx.db.conversation.updateMany({ where: { id }, data: free ? { address } : { closed: true } });
  // Its messages are numbered afresh there.
  await tx.db.message.updateMany({
    where: { conversationId: id, serviceId: { not: null } },
    data: { serviceId: null },
  });
}

export async function updateConversation(
  tx: Tx,
  id: string,
  data: Partial<Omit<Conversation, keyof Place | "id" | "options" | "createdAt">>,
): Promise<void> {
  await tx.db.conversation.updateMany({ where: { id }, data });
}

export type Listed = Pick<
  Conversation,
  "id" | "agentId" | "title" | "group" | "closed" | "lastInboundAt" | "projectId" | "archivedAt" | "sideOfId"
> & {
  channel: string;
  /** What opens a web conversation, whatever its title becomes. */
  name: string | null;
  folder: { name: string; path: string; writable: boolean } | null;
  limit: string | null;
};

async function findConversations(
  scope: Scope,
  user: Actor,
  where: Prisma.ConversationWhereInput,
  page: { take?: number; skip?: number } = {},
): Promise<Listed[]> {
  const rows = await scope.db.conversation.findMany({
    where: { AND: [where, notDeleted(user.id)], userId: user.id },
    include: { channel: { select: { kind: true } } },
    orderBy: { createdAt: "desc" },
    ...page,
  });
  const settings = await settingsOf(scope, user.id);
  const holder = { in: rows.filter(isNamed).map(({ id }) => holderOf(id)) };
  const grants = holder.in.length > 0 ? await scope.db.grant.findMany({ where: { userId: user.id, holder } }) : [];
  return rows.map((row) => {
    const { id, agentId, channelId, channel, address, title, group, closed, lastInboundAt } = row;
    const { projectId, archivedAt, sideOfId } = row;
    const grant = grants.find((each) => each.holder === holderOf(id));
    return {
      ...{ id, agentId, channel: channel.kind, title, group, closed, lastInboundAt, projectId, archivedAt, sideOfId },
      name: isOnWeb(row) ? (title.toLowerCase() === address ? title : address) : null,
      folder: grant ? { name: grant.name, path: grant.target, writable: grant.writable } : null,
      limit: limitOf(adapterOf(scope, channel.kind), user.locale, isDiverted(settings, channelId)),
    };
  });
}

export async function conversationOf(scope: Scope, user: Actor, id: string): Promise<Listed> {
  const [found] = await findConversations(scope, user, { id });
  if (!found) throw noSuchConversation();
  return found;
}

/** Named ones are left out unless asked for, so that an agent's one `web` conversation is its default one. */
export const listConversations: Procedure<Paging & { named?: boolean }, Listed[]> = procedure(
  Paging.extend({ named: z.union([z.boolean(), z.stringbool()]).optional() }),
  (ctx, user, { named, limit, offset }) => {
    const where = named ? { sideOfId: null } : { NOT: { channelId: webChannelId(user.id), address: { not: DEFAULT } } };
    return findConversations(ctx, user, where, { take: limit, skip: offset });
  },
);
