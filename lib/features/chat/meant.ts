import type { Abilities } from "@/lib/adapters/channels/adapter";
import { webAdapter } from "@/lib/adapters/channels/web";
import { adapterOf } from "@/lib/core/conversations/channels";
import { isOnWeb } from "@/lib/core/conversations/conversations";
import { DIGEST, INBOUND, WINDOW_LINE } from "@/lib/core/conversations/messages";
import { isBundle } from "@/lib/core/outbox/digest";
import { restOf } from "@/lib/core/outbox/fit";
import type { Message } from "@/lib/platform/db/generated/client";
import type { Heard } from "./heard";
import { isLabel, isOk, wantsWhole } from "./lines";

/** No option's label is longer. */
const BARE_LENGTH = 210;
const REST_OF_SECOND_MS = 999;
const LOOK_BACK = 20;
/** A question, or a numbered list. */
export const ASKS = /[?？]|^ *\(?\d{1,2}[.)、]/m;

/** Starts the key of a reply that says in full what was pushed short. */
export const WHOLE = "whole:";

/** What a few words could answer, if anything, and what its chat is able to show. */
export type Meant = { said: Message | null; abilities: Abilities };

type Said = Message & { firstId: string | null };

/** The web chat's last message from the agent, if it has a need. Nothing is cut there, so no other can be meant. */
async function latestOnWeb({ tx, conversation, message }: Heard): Promise<Message | null> {
  const [latest] = await tx.db.$queryRaw<Message[]>`
    SELECT * FROM (SELECT * FROM "Message" WHERE "conversationId" = ${conversation.id} AND "state" IS NOT NULL
      AND "class" <> 'digest' AND "seq" < ${message.seq} ORDER BY "seq" DESC LIMIT 1) m WHERE "needId" IS NOT NULL`;
  return latest ?? null;
}

/** What the bot had sent when the person wrote, newest first. */
async function sentBefore({ tx, conversation, incoming, message }: Heard, { countsUp }: Abilities): Promise<Message[]> {
  const by = new Date(Number(incoming.at ?? message.createdAt) + (countsUp ? REST_OF_SECOND_MS : 0));
  const recent = await tx.db.$queryRaw<Said[]>`
    SELECT m.*, (SELECT "serviceId" FROM "Send" WHERE "messageId" = m."id" AND "part" = 0) AS "firstId"
    FROM "Message" m WHERE "conversationId" = ${conversation.id} AND "sentAt" <= ${by}::timestamptz
    ORDER BY "sentAt" DESC, "seq" DESC LIMIT ${LOOK_BACK}`;
  return recent.filter(({ firstId }) => !(countsUp && Number(firstId) > Number(incoming.serviceId)));
}

/** Whether the person has written nothing since this message, but to ask for more of it. */
export async function isUnanswered({ tx, conversation, message }: Heard, said: Message): Promise<boolean> {
  const between = { conversationId: conversation.id, seq: { gt: said.seq, lt: message.seq } };
  const written = await tx.db.message.count({ where: { ...between, class: INBOUND } });
  return written === 0 || written <= (await tx.db.message.count({ where: { ...between, key: { startsWith: WHOLE } } }));
}

/** "While you were away", if only replies have followed it and the words cannot be for one of those. */
async function awayMeant(heard: Heard, before: Message[], abilities: Abilities): Promise<Message | null> {
  const { text } = heard.message;
  const at = before.findIndex(({ class: type, needId }) => type !== "reply" || needId);
  const away = before[at];
  if (!away || !isBundle(away, "away")) return null;
  if (isLabel(text)) return away;
  const rival = (reply: Message): unknown =>
    wantsWhole(text) ? restOf(reply, abilities) : isOk(text) || ASKS.test(reply.text);
  return !before.slice(0, at).some(rival) && (await isUnanswered(heard, away)) ? away : null;
}

/**
 * The bot's latest message, but for three cases. The window line takes one "ok", and hides nothing else. A line's
 * number is for the digest whose lines the person is reading. The reply to "While you were away" does not hide it.
 */
async function latestInChat(heard: Heard, abilities: Abilities): Promise<Message | null> {
  const all = await sentBefore(heard, abilities);
  const text = heard.message.text.normalize("NFKC").trim();
  const line = all.find(({ class: type }) => type !== "reminder");
  if (line?.class === WINDOW_LINE && isOk(text) && (await isUnanswered(heard, line))) return line;
  // A second "ok" is not for what stood before the line. A reminder asks for no number, unless it offers some.
  const unseen = [!isOk(text) && WINDOW_LINE, abilities.buttons !== true && /^\d{1,2}[.。]?$/.test(text) && "reminder"];
  const before = all.filter(({ class: type, needId }) => needId || !unseen.includes(type));
  const behind = before.find(({ key, needId }) => needId || !key.startsWith(WHOLE));
  if (behind?.class === DIGEST && (isLabel(text) || /^\d+$/.test(text))) return behind;
  const [latest = null] = before;
  return (await awayMeant(heard, before, abilities)) ?? (latest?.class === WINDOW_LINE ? null : latest);
}

/** What this message could answer: the one that it replies to, or for a few bare words the latest. */
export async function meantBy(heard: Heard, target: Message | null): Promise<Meant | null> {
  const { tx, conversation, incoming } = heard;
  // An answer carries no files, so a message with some goes on whole.
  if (incoming.edited || incoming.files.length > 0 || incoming.shared) return null;
  const long = incoming.text.length > BARE_LENGTH;
  if (isOnWeb(conversation)) {
    const said = incoming.replyTo || long ? target : await latestOnWeb(heard);
    return said && { said, abilities: webAdapter.abilities };
  }
  if (long && !target) return null;
  const where = { id: conversation.channelId };
  const { abilities } = adapterOf(tx, (await tx.db.channel.findUniqueOrThrow({ where, select: { kind: true } })).kind);
  // A message whose response was lost has no id by which a reply could find it.
  const unplaced = !target && wantsWhole(incoming.text);
  const said = incoming.replyTo && !unplaced ? target : await latestInChat(heard, abilities);
  return said || abilities.buttons !== true ? { said, abilities } : null;
}
