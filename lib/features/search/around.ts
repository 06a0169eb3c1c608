import { WEB } from "@/lib/adapters/channels/web";
import { filesOf, INBOUND } from "@/lib/core/conversations/messages";
import { Refusal } from "@/lib/platform/errors";
import { ById, type Procedure, procedure } from "@/lib/platform/operation";

const EACH_WAY = 10;
/** The web chat loads everything from a message on, so it opens only at one that has fewer after it. */
const NEAR_END = 200;

export type Around = {
  agentId: string;
  conversationId: string;
  channel: string;
  title: string;
  /** The web chat can open at the message. */
  inChat: boolean;
  branchable: boolean;
  /** Oldest first. */
  messages: { id: string; mine: boolean; text: string; files: string[]; createdAt: Date }[];
  /** The next message out of sight on each side. */
  earlierId: string | null;
  laterId: string | null;
};

/** A message among those said before and after it, on any channel. */
export const getMessagesAround: Procedure<ById, Around> = procedure(ById, async ({ db }, user, { id }) => {
  const include = { conversation: { include: { channel: { select: { kind: true } } } } };
  const found = await db.message.findFirst({ where: { id, userId: user.id }, include });
  if (!found) throw new Refusal("not_found", "There is no message with that id.", "没有找到这条消息。");
  const { conversationId, seq, conversation } = found;
  const web = conversation.channel.kind === WEB;
  const reached = web ? {} : { OR: [{ class: INBOUND }, { state: { in: ["sent", "merged", "unknown"] } }] };
  const said = { conversationId, class: { notIn: ["digest", "window"] }, ...reached };
  const [before, after] = [
    { ...said, seq: { lt: seq } },
    { ...said, seq: { gt: seq } },
  ];
  const earlier = await db.message.findMany({ where: before, orderBy: { seq: "desc" }, take: EACH_WAY + 1 });
  const later = await db.message.findMany({ where: after, orderBy: { seq: "asc" }, take: EACH_WAY + 1 });
  return {
    agentId: conversation.agentId,
    conversationId,
    channel: conversation.channel.kind,
    title: conversation.title,
    branchable: !conversation.group && !conversation.sideOfId,
    inChat: web && (await db.message.count({ where: after, take: NEAR_END })) < NEAR_END,
    messages: [...earlier.slice(0, EACH_WAY).reverse(), found, ...later.slice(0, EACH_WAY)].map((row) => ({
      id: row.id,
      mine: row.class === INBOUND,
      text: row.text,
      files: filesOf(row).map(({ path }) => path),
      createdAt: row.createdAt,
    })),
    earlierId: earlier[EACH_WAY]?.id ?? null,
    laterId: later[EACH_WAY]?.id ?? null,
  };
});
