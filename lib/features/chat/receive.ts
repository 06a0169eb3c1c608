import { z } from "zod";
import { inboundOnWeb, updateConversation } from "@/lib/core/conversations/conversations";
import {
  filesOf,
  hear,
  isWrittenByWork,
  MESSAGE_LIMIT,
  type Message,
  messageOfRow,
  say,
} from "@/lib/core/conversations/messages";
import { closeNeed, needOf, openNeeds } from "@/lib/core/needs/needs";
import { readAnswer } from "@/lib/core/needs/read-answer";
import { data, note } from "@/lib/core/runs/markup";
import { createThread, type ThreadRef, tell } from "@/lib/core/runs/threads";
import type { Input } from "@/lib/core/runs/transcript";
import { aboutReply, replaceFiles, ruleBehind } from "@/lib/features/rules/replies";
import { CHAT } from "@/lib/features/tasks/chat-tools";
import { budgetNeed } from "@/lib/features/tasks/needs";
import { followUp } from "@/lib/features/tasks/tasks";
import { TEXTS as TASK_TEXTS } from "@/lib/features/tasks/texts";
import type { Tx } from "@/lib/platform/ctx";
import type { Conversation, Message as MessageRow, Task } from "@/lib/platform/db/generated/client";
import { isRefusal, Refusal } from "@/lib/platform/errors";
import { inside } from "@/lib/platform/files/paths";
import { FileRef } from "@/lib/platform/files/types";
import { newId } from "@/lib/platform/ids";
import { type Actor, type Command, command, sizedText } from "@/lib/platform/operation";
import { clip, escapeMarkdown, oneLine } from "@/lib/platform/text";
import { commandIn, type Reply } from "./commands";

const TOLD_PUSHES = 8;
const QUOTE_LENGTH = 2_000;

type Heard = { tx: Tx; user: Actor; conversation: Conversation; message: MessageRow; quoted: MessageRow | null };

function inputOf(message: MessageRow): Input {
  return { text: message.text, files: filesOf(message), person: true, messageId: message.id };
}

async function chatThread(tx: Tx, { id, userId, agentId, threadId }: Conversation): Promise<ThreadRef> {
  if (threadId) return { id: threadId, userId, agentId, kind: CHAT };
  const thread = await createThread(tx, { userId, agentId, kind: CHAT, subject: id });
  await updateConversation(tx, id, { threadId: thread.id });
  return thread;
}

/** The chat learns what was pushed only when the person next talks, so a push never costs a model call. */
async function tellPushes(tx: Tx, { id, toldSeq }: Conversation, thread: ThreadRef): Promise<void> {
  const where = { conversationId: id, seq: { gt: toldSeq }, class: { in: ["result", "need", "reminder"] } };
  const pushes = await tx.db.message.findMany({ where, orderBy: { seq: "desc" }, take: TOLD_PUSHES });
  const [newest] = pushes;
  if (!newest) return;
  const said = pushes
    .reverse()
    .map((push) =>
      data([clip(push.text, QUOTE_LENGTH), ...filesOf(push).map(({ path }) => `File: ${path}`)].join("\n")),
    );
  await tell(
    tx,
    thread,
    `pushes:${newest.id}`,
    {
      text: note(`Already delivered to the person:\n${said.join("\n")}`),
      untrusted: pushes.some(isWrittenByWork),
    },
    "quiet",
  );
  await updateConversation(tx, id, { toldSeq: newest.seq });
}

async function talk({ tx, conversation, message, quoted }: Heard, about = ""): Promise<void> {
  const thread = await chatThread(tx, conversation);
  await tellPushes(tx, conversation, thread);
  if (quoted) {
    const text = note(`The person replies to this message:\n${data(clip(quoted.text, QUOTE_LENGTH))}\n${about}`.trim());
    await tell(tx, thread, `quote:${message.id}`, { text, untrusted: isWrittenByWork(quoted) }, "quiet");
  }
  await tell(tx, thread, `message:${message.id}`, inputOf(message), "person");
}

/** A reply to an open need answers it. False if it is no answer, or came too late to be one. */
async function answer({ tx, user, message, quoted }: Heard): Promise<boolean> {
  // An answer carries no files, so a reply with some goes on to the task whole.
  if (!quoted?.needId || filesOf(message).length > 0) return false;
  const [need] = await openNeeds(tx, user.id, { id: quoted.needId });
  const given = need && readAnswer(needOf(tx, user, need), { text: message.text });
  return Boolean(need && given && (await closeNeed(tx, user, need, given)));
}

async function passOn({ tx, user, message }: Heard, quoted: MessageRow, task: Task): Promise<string | null> {
  const about = `It replies to:\n${data(clip(oneLine(quoted.text), 300))}`;
  await followUp(tx, user, task, `message:${message.id}`, inputOf(message), about);
  const unfunded = await openNeeds(tx, user.id, { subject: task.threadId, kind: budgetNeed.name });
  return unfunded.length > 0 ? TASK_TEXTS[user.locale].keptUntilFunded : null;
}

/** A reply goes on with the task that it quotes, or else to the chat. Files in a reply to a task rule replace the rule's. */
async function reply(heard: Heard, quoted: MessageRow): Promise<string | null> {
  const { tx, user, message } = heard;
  const { threadId } = quoted;
  const task = threadId ? await tx.db.task.findFirst({ where: { threadId, userId: user.id } }) : null;
  const rule = await ruleBehind(tx, quoted, task);
  const files = filesOf(message);
  const replaced = rule?.kind === "task" && files.length > 0 ? await replaceFiles(tx, user, rule, files) : null;
  if (replaced && !message.text.trim()) return replaced;
  if (task) return [replaced, await passOn(heard, quoted, task)].filter(Boolean).join("\n\n");
  await talk(
    heard,
    [rule && aboutReply(rule, quoted), replaced && "Errand has given the rule the attached files."]
      .filter(Boolean)
      .join("\n"),
  );
  return replaced;
}

/** Sends a stored message where it belongs: a command, an answer, a follow-up, or talk. Gives any reply that code makes. */
async function dispatch(heard: Heard): Promise<Reply | null> {
  const { tx, user, conversation, message, quoted } = heard;
  const given = commandIn(message.text);
  if (given) return given.run(tx, user, conversation, { argument: given.argument, messageId: message.id });
  if (await answer(heard)) return null;
  return quoted ? reply(heard, quoted) : talk(heard).then(() => null);
}

type Inbound = { key: string; text: string; files: FileRef[]; replyTo?: string | null };

/** Takes one message from a person, on any channel. A repeated key gives the first message and does nothing more. */
async function receive(
  tx: Tx,
  user: Actor,
  conversation: Conversation,
  { key, text, files, replyTo }: Inbound,
): Promise<MessageRow> {
  const conversationId = conversation.id;
  const quoted = replyTo ? await tx.db.message.findFirst({ where: { id: replyTo, conversationId } }) : null;
  if (replyTo && !quoted)
    throw new Refusal("not_found", "replyTo: this conversation has no such message.", "要回复的消息不存在。");
  const threadId = commandIn(text) ? null : quoted?.threadId;
  const message = await hear(tx, conversation, key, { text, files, replyToId: quoted?.id, threadId });
  if (!message) return tx.db.message.findUniqueOrThrow({ where: { conversationId_key: { conversationId, key } } });

  // A refusal undoes what the message began, but the message is kept, and the reason is said.
  const routed = commandIn(text) !== null || quoted !== null;
  if (routed) await tx.db.$executeRaw`SAVEPOINT dispatch`;
  const words = await dispatch({ tx, user, conversation, message, quoted }).catch(async (error: unknown) => {
    if (!routed || !isRefusal(error)) throw error;
    await tx.db.$executeRaw`ROLLBACK TO SAVEPOINT dispatch`;
    return escapeMarkdown(error.words[user.locale]);
  });
  const content = typeof words === "string" ? { text: words } : words;
  if (content?.text) await say(tx, conversation, `reply:${message.id}`, { class: "reply", ...content });
  return message;
}

type Sending = { to: string; content: string; replyTo?: string | null; files: FileRef[]; key?: string };

export const sendMessage: Command<Sending, Message> = command(
  z
    .object({
      to: z.string().regex(/^agent:.{1,100}$/, 'must be "agent:<id>"'),
      content: sizedText(MESSAGE_LIMIT),
      replyTo: z.string().max(100).nullish(),
      files: z.array(FileRef).max(20).default([]),
      /** Chosen by the sender, so that sending again after a lost response makes no second message. */
      key: z.string().min(1).max(100).optional(),
    })
    .refine(({ content, files }) => content.trim() !== "" || files.length > 0, {
      path: ["content"],
      error: "must not be empty",
    }),
  async (tx, user, { to, content, replyTo, files, key = newId() }) => {
    const conversation = await inboundOnWeb(tx, user.id, to.slice("agent:".length));
    const attached = files.map(({ path, size }) => ({ path: inside("", path), size }));
    return messageOfRow(
      await receive(tx, user, conversation, { key: `web:${key}`, text: content, files: attached, replyTo }),
      user,
      conversation.agentId,
    );
  },
);
