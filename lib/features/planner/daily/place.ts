import { adapterOf } from "@/lib/core/conversations/channels";
import { DEFAULT, isOnWeb, webChannelId, webConversation } from "@/lib/core/conversations/conversations";
import { allowanceOf } from "@/lib/core/outbox/allowance";
import type { Scope, Tx } from "@/lib/platform/ctx";
import type { Conversation } from "@/lib/platform/db/generated/client";
import { DAY } from "@/lib/platform/wall";

/** A chat app reaches a phone, so it is preferred to the web until it has been left alone this much longer. */
const APP_LEAD_MS = 3 * DAY;
const MOST_CHATS = 20;

/** With no `conversation` it is the agent's web chat, which may not exist yet. */
export type Place = { agentId: string; paused: boolean; conversation: Conversation | null };

type Chat = Conversation & { channel: { kind: string; expiredAt: Date | null } };

async function takesMessages(scope: Scope, { blocked, channel, channelId, address }: Chat): Promise<boolean> {
  if (blocked || channel.expiredAt) return false;
  const window = await scope.db.chatWindow.findFirst({ where: { channelId, address } });
  return !allowanceOf(adapterOf(scope, channel.kind).abilities, window, scope.clock.now()).closed;
}

/** The agent that was last given an item, so that a word with another one does not move the plan. */
async function keeperOf({ db }: Scope, userId: string): Promise<string | undefined> {
  const [row] = await db.$queryRaw<{ agentId: string }[]>`
    SELECT c."agentId" FROM "Item" i JOIN "Conversation" c ON c."id" = i."conversationId"
    WHERE i."userId" = ${userId} AND i."messageId" IS NOT NULL ORDER BY i."number" DESC LIMIT 1`;
  return row?.agentId;
}

/** The private chat that the person really uses. */
export async function placeOf(scope: Scope, userId: string): Promise<Place> {
  const keeper = await keeperOf(scope, userId);
  const named = { channelId: webChannelId(userId), address: { not: DEFAULT } };
  const chats = await scope.db.conversation.findMany({
    where: { userId, agentId: keeper, group: false, closed: false, lastInboundAt: { not: null }, NOT: named },
    include: { channel: { select: { kind: true, expiredAt: true } } },
    orderBy: { lastInboundAt: "desc" },
    take: MOST_CHATS,
  });
  let best: { chat: Chat; rank: number } | undefined;
  for (const chat of chats) {
    const lead = !isOnWeb(chat) && (await takesMessages(scope, chat)) ? APP_LEAD_MS : 0;
    const rank = Number(chat.lastInboundAt) + lead;
    if (!best || rank > best.rank) best = { chat, rank };
  }
  const agent = await scope.db.agent.findFirstOrThrow({
    where: { userId, id: best?.chat.agentId ?? keeper },
    orderBy: { createdAt: "asc" },
  });
  return { agentId: agent.id, paused: agent.backgroundPaused, conversation: best?.chat ?? null };
}

export async function conversationIn(tx: Tx, userId: string, place: Place): Promise<Conversation> {
  return place.conversation ?? webConversation(tx, userId, place.agentId);
}
