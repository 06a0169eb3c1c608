// What a branch or a side chat starts with: the transcript as it stood at one message.
import { updateConversation } from "@/lib/core/conversations/conversations";
import { originalId } from "@/lib/core/conversations/copies";
import {
  DIGEST,
  filesOf,
  INBOUND,
  isWrittenByWork,
  PUSHES,
  toldOf,
  WINDOW_LINE,
} from "@/lib/core/conversations/messages";
import { forkThread, type Point, withCallsUntil } from "@/lib/core/runs/fork";
import { data, note } from "@/lib/core/runs/markup";
import type { Input } from "@/lib/core/runs/transcript";
import { veilFor } from "@/lib/features/search/veil";
import { CHAT } from "@/lib/features/tasks/chat-tools";
import type { Scope, Tx } from "@/lib/platform/ctx";
import type { Conversation, Message } from "@/lib/platform/db/generated/client";
import type { Actor } from "@/lib/platform/operation";
import { clip } from "@/lib/platform/text";
import { commandIn } from "../commands";
import { WRITTEN } from "../stop";

/** A branch shows this many messages, and leads to its origin for earlier ones. */
const LOOK_BACK = 200;
const MOST_QUOTED = 12;
const QUOTE_LENGTH = 2_000;
const STEP = "step:";

const UNSEEN = "The conversation also showed the following, which is not in the transcript above:";

/** The messages up to this one that the person saw, oldest first. One that a hook held back was given to no agent. */
export async function messagesUpTo({ db }: Scope, conversationId: string, seq?: number): Promise<Message[]> {
  const rows = await db.message.findMany({
    where: { conversationId, seq: { lte: seq }, class: { notIn: [DIGEST, WINDOW_LINE] }, screening: null },
    orderBy: { seq: "desc" },
    take: LOOK_BACK,
  });
  return rows.reverse();
}

const isNew = ({ class: kind, text }: Message): boolean =>
  kind === INBOUND && commandIn(text)?.run === commandIn("/new")?.run;

const isModels = ({ class: kind, key }: Message): boolean =>
  kind === "reply" && (key.startsWith(STEP) || key.startsWith(WRITTEN));

/** A long row of reminders or results can hide the last talk. This adds the last reply, and what the person said since. */
async function withLastTalk({ db }: Scope, messages: Message[]): Promise<Message[]> {
  const [first] = messages;
  if (!first || messages.some(isModels)) return messages;
  const { conversationId, seq } = first;
  const reply = await db.message.findFirst({
    where: { conversationId, seq: { lt: seq }, class: "reply", key: { startsWith: STEP } },
    orderBy: { seq: "desc" },
  });
  if (!reply) return messages;
  const where = { conversationId, seq: { gt: reply.seq, lt: seq }, class: INBOUND, screening: null };
  const said = await db.message.findMany({ where, orderBy: { seq: "desc" }, take: LOOK_BACK });
  // Among still more there could be a /new.
  return said.length < LOOK_BACK ? [reply, ...said.reverse(), ...messages] : messages;
}

/** The key of the entry that holds a message, if it is of a kind that one does. */
function entryKeyOf(message: Message): string | null {
  if (message.class === INBOUND) return `message:${originalId(message)}`;
  return isModels(message) && message.key.startsWith(STEP) ? message.key.slice(STEP.length) : null;
}

type Located = { message: Message; entry?: { threadId: string; seq: number | null } };

async function located({ db }: Scope, { userId, conversationId }: Message, messages: Message[]): Promise<Located[]> {
  const threads = await db.thread.findMany({ where: { userId, subject: conversationId }, select: { id: true } });
  const entries = await db.entry.findMany({
    where: {
      threadId: { in: threads.map(({ id }) => id) },
      key: { in: messages.flatMap((each) => entryKeyOf(each) ?? []) },
    },
    select: { threadId: true, key: true, seq: true },
  });
  return messages.map((message) => ({ message, entry: entries.find(({ key }) => key === entryKeyOf(message)) }));
}

/** What an agent would have been told, or was, but the transcript up to `point` lacks. Commands are not among it. */
function unseenAt(all: Located[], point: Point | null): Message[] {
  const isIn = ({ entry }: Located): boolean =>
    entry !== undefined && entry.threadId === point?.threadId && entry.seq !== null && entry.seq <= point.seq;
  const told = all.findLastIndex((each) => each.message.class === INBOUND && isIn(each));
  return all.flatMap((each, index) => {
    const { message, entry } = each;
    const next = all[index + 1]?.message;
    const talk = message.class === INBOUND ? entry || (next && isModels(next)) : isModels(message);
    return index > told && !isIn(each) && (talk || PUSHES.includes(message.class)) ? message : [];
  });
}

async function quoting(scope: Scope, user: Actor, agentId: string, messages: Message[]): Promise<Input[]> {
  if (messages.length === 0) return [];
  const veil = await veilFor(scope, { user, agentId });
  const shown = messages.slice(-MOST_QUOTED).filter((message) => {
    const saidAt = message.class === INBOUND ? message.createdAt : undefined;
    return !veil.ids.has(originalId(message)) && !veil.repeats(clip(message.text, QUOTE_LENGTH), saidAt);
  });
  const blocks = shown.map((message) => {
    const lines = [clip(toldOf(message), QUOTE_LENGTH), ...filesOf(message).map(({ path }) => `File: ${path}`)];
    return `${message.class === INBOUND ? "From the person" : `Your ${message.class}`}:\n${data(lines.join("\n"))}`;
  });
  // What a reply had read before it is no longer known.
  const untrusted = shown.some((message) => isWrittenByWork(message) || isModels(message));
  return shown.length > 0 ? [{ text: note([UNSEEN, ...blocks].join("\n")), untrusted }] : [];
}

/** Gives a new conversation the transcript up to the last of `messages`, and then `closing`, which says what it is. */
export async function inheritContext(
  tx: Tx,
  user: Actor,
  { id, userId, agentId }: Conversation,
  messages: Message[],
  closing: string,
): Promise<void> {
  const last = messages.at(-1);
  const known = await withLastTalk(tx, messages);
  const since = known.slice(known.findLastIndex(isNew) + 1);
  const all = last ? await located(tx, last, since) : [];
  const anchor = all.findLast(({ entry }) => entry?.seq);
  let point = anchor?.entry?.seq ? { threadId: anchor.entry.threadId, seq: anchor.entry.seq } : null;
  // Such as a request for approval, or what a turn says when it fails.
  if (point && last && anchor?.message !== last) point = await withCallsUntil(tx, point, last.createdAt);
  const unseen = await quoting(tx, user, agentId, unseenAt(all, point));
  if (!point && unseen.length === 0) return;
  const owner = { userId, agentId, kind: CHAT, subject: id };
  await updateConversation(tx, id, {
    threadId: await forkThread(tx, owner, point, [...unseen, { text: note(closing) }]),
  });
}
