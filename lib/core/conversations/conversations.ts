import { WEB } from "@/lib/adapters/channels/web";
import { requireAgent } from "@/lib/core/agents/agents";
import type { Scope, Tx } from "@/lib/platform/ctx";
import type { Conversation } from "@/lib/platform/db/generated/client";
import { newId } from "@/lib/platform/ids";
import { Paging, type Procedure, procedure } from "@/lib/platform/operation";

type Place = Pick<Conversation, "userId" | "agentId" | "channelId" | "address">;

function webPlace(userId: string, agentId: string): Place {
  return { userId, agentId, channelId: `${WEB}-${userId}`, address: "default" };
}

export function findWebConversation(scope: Scope, userId: string, agentId: string): Promise<Conversation | null> {
  return scope.db.conversation.findUnique({ where: { userId_agentId_channelId_address: webPlace(userId, agentId) } });
}

/** The user's default web conversation with an agent, made on first use. */
export async function webConversation(tx: Tx, userId: string, agentId: string): Promise<Conversation> {
  const found = await findWebConversation(tx, userId, agentId);
  if (found) return found;
  await requireAgent(tx, userId, agentId);
  const place = webPlace(userId, agentId);
  const createdAt = tx.clock.now();
  await tx.db.channel.createMany({ data: { id: place.channelId, userId, kind: WEB, createdAt }, skipDuplicates: true });
  await tx.db.conversation.createMany({ data: { ...place, id: newId(), createdAt }, skipDuplicates: true });
  return tx.db.conversation.findUniqueOrThrow({ where: { userId_agentId_channelId_address: place } });
}

/** The web conversation, noting that the person wrote. It is locked, so that their messages are taken one at a time. */
export async function inboundOnWeb(tx: Tx, userId: string, agentId: string): Promise<Conversation> {
  const data = { lastInboundAt: tx.clock.now() };
  const [found] = await tx.db.conversation.updateManyAndReturn({ where: webPlace(userId, agentId), data });
  return found ?? tx.db.conversation.update({ where: { id: (await webConversation(tx, userId, agentId)).id }, data });
}

export async function updateConversation(
  tx: Tx,
  id: string,
  data: { threadId?: string | null; toldSeq?: number },
): Promise<void> {
  await tx.db.conversation.updateMany({ where: { id }, data });
}

export const listConversations: Procedure<Paging, { id: string; agentId: string; channel: string }[]> = procedure(
  Paging,
  async (ctx, user, { limit, offset }) => {
    const rows = await ctx.db.conversation.findMany({
      where: { userId: user.id },
      include: { channel: true },
      orderBy: { createdAt: "desc" },
      take: limit,
      skip: offset,
    });
    return rows.map(({ id, agentId, channel }) => ({ id, agentId, channel: channel.kind }));
  },
);
