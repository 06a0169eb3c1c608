import { isOnWeb, updateConversation } from "@/lib/core/conversations/conversations";
import { filesOf, isWrittenByWork, toldOf } from "@/lib/core/conversations/messages";
import { OFFER_REPLY } from "@/lib/core/needs/kind";
import { data, inert, localTime, note } from "@/lib/core/runs/markup";
import { remarked } from "@/lib/core/runs/referee";
import { createThread, type ThreadRef, tell } from "@/lib/core/runs/threads";
import { PLAN_SUBJECT } from "@/lib/features/planner/daily/message";
import { CHAT } from "@/lib/features/tasks/chat-tools";
import type { Tx } from "@/lib/platform/ctx";
import type { Conversation, Message } from "@/lib/platform/db/generated/client";
import { clip } from "@/lib/platform/text";
import { type Heard, inputOf } from "./heard";

const TOLD_PUSHES = 8;
const QUOTE_LENGTH = 2_000;
const SHARED_LENGTH = 8_000;
const LATE_MS = 5 * 60_000;

const UNKNOWN_QUOTE =
  "The person quotes an earlier message, and the chat app does not say which. Ask, unless it is clear.";

const CATCHING_UP =
  "The chat app could not take these earlier. Errand sends them just before your reply, shortened, unless background work is paused. Do not repeat them:";

async function chatThread(tx: Tx, { id, userId, agentId, threadId }: Conversation): Promise<ThreadRef> {
  if (threadId) return { id: threadId, userId, agentId, kind: CHAT };
  const thread = await createThread(tx, { userId, agentId, kind: CHAT, subject: id });
  await updateConversation(tx, id, { threadId: thread.id });
  return thread;
}

function listed(heading: string, pushes: Message[]): string[] {
  const shown = (push: Message): string =>
    data([clip(toldOf(push), QUOTE_LENGTH), ...filesOf(push).map(({ path }) => `File: ${path}`)].join("\n"));
  return pushes.length > 0 ? [heading, ...pushes.map(shown)] : [];
}

/** The chat learns what was pushed only when the person next talks, so a push never costs a model call. */
async function tellPushes(tx: Tx, conversation: Conversation, thread: ThreadRef): Promise<void> {
  const { id, toldSeq } = conversation;
  const classes = ["result", "need", "reminder"];
  // Code answers /plan and a reminder's buttons, and the person may speak of those answers next.
  const OR = [
    { class: { in: classes } },
    { subject: { startsWith: PLAN_SUBJECT } },
    { key: { startsWith: OFFER_REPLY } },
  ];
  const where = { conversationId: id, seq: { gt: toldSeq }, OR, state: { not: "withdrawn" } };
  const pushes = await tx.db.message.findMany({ where, orderBy: { seq: "desc" }, take: TOLD_PUSHES });
  const [newest] = pushes;
  if (!newest) return;
  pushes.reverse();
  const onWeb = isOnWeb(conversation);
  const arrived = pushes.filter(({ state }) => onWeb || state === "sent" || state === "merged");
  const missed = pushes.filter(({ missed, state }) => missed && (state === "held" || state === "pending"));
  const text = [
    ...listed(`Already delivered to the person${onWeb ? "" : ", perhaps shortened"}:`, arrived),
    ...listed(CATCHING_UP, missed),
    ...listed(
      "Written for the person, but not known to have reached them at this point (outbox_list says why):",
      pushes.filter((push) => !arrived.includes(push) && !missed.includes(push)),
    ),
  ].join("\n");
  await tell(tx, thread, `pushes:${newest.id}`, { text: note(text), untrusted: pushes.some(isWrittenByWork) }, "quiet");
  await updateConversation(tx, id, { toldSeq: newest.seq });
}

/** What a model must know about a message besides its words: what it replies to or changes, and how it came. */
export function backgroundOf(
  { user, incoming, message, quoted }: Heard,
  length: number,
): { lines: string[]; untrusted: boolean } {
  const { replyTo, edited, at, shared, notes = [], remarks = [] } = incoming;
  const atService = replyTo && !("id" in replyTo) ? replyTo : null;
  const words = quoted?.text ?? atService?.text;
  const heading = edited
    ? "The person has edited this earlier message to read as below. Act on what changed, and do nothing twice:"
    : "The person replies to this message:";
  const lines = [
    words && `${heading}\n${data(clip(words, length))}`,
    atService && !words && UNKNOWN_QUOTE,
    shared && `The person shared this, which is not their own words:\n${data(clip(shared, SHARED_LENGTH))}`,
    atService?.picked && `They picked out this part:\n${data(clip(atService.picked, length))}`,
    at &&
      Number(message.createdAt) - Number(at) > LATE_MS &&
      `They wrote this on ${localTime(at, user.timezone)}, and it has arrived only now. Read "today" or "in an hour" from then.`,
    ...notes.map(inert),
    remarked(remarks),
  ].filter((line): line is string => Boolean(line));
  // What Errand has no record of may be anyone's.
  const added = Boolean(shared) || remarks.length > 0;
  return { lines, untrusted: added || (quoted ? isWrittenByWork(quoted) : Boolean(words)) };
}

/** Hands a message to the chat's agent. */
export async function talk(heard: Heard, about = "", outside = false): Promise<void> {
  const { tx, conversation, message } = heard;
  const thread = await chatThread(tx, conversation);
  await tellPushes(tx, conversation, thread);
  const { lines, untrusted } = backgroundOf(heard, QUOTE_LENGTH);
  const text = [...lines, about].join("\n").trim();
  if (text)
    await tell(tx, thread, `quote:${message.id}`, { text: note(text), untrusted: untrusted || outside }, "quiet");
  const via = heard.incoming.shared ? "share" : heard.incoming.spoken ? "voice" : undefined;
  await tell(tx, thread, `message:${message.id}`, { ...inputOf(message), via }, "person");
}
