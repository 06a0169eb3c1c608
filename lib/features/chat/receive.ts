import { z } from "zod";
import { inboundOnWeb, isOnWeb } from "@/lib/core/conversations/conversations";
import {
  DIGEST,
  filesOf,
  hear,
  INBOUND,
  MESSAGE_LIMIT,
  type Message,
  messageAt,
  messageOfRow,
  say,
} from "@/lib/core/conversations/messages";
import { titleFrom } from "@/lib/core/conversations/named";
import { membersOf } from "@/lib/core/outbox/digest";
import { aboutItem } from "@/lib/features/planner/items/context";
import { aboutReply, replaceFiles, ruleBehind } from "@/lib/features/rules/replies";
import { isUnfunded } from "@/lib/features/tasks/needs";
import { followUp, nameOf, reportTo } from "@/lib/features/tasks/tasks";
import { TEXTS as TASK_TEXTS } from "@/lib/features/tasks/texts";
import type { Tx } from "@/lib/platform/ctx";
import type { Conversation, Message as MessageRow, Task } from "@/lib/platform/db/generated/client";
import { attempt } from "@/lib/platform/db/transact";
import { isRefusal, Refusal } from "@/lib/platform/errors";
import { inside } from "@/lib/platform/files/paths";
import { FileRef } from "@/lib/platform/files/types";
import { newId } from "@/lib/platform/ids";
import { wake } from "@/lib/platform/jobs/wake";
import { type Actor, type Command, command, sizedText } from "@/lib/platform/operation";
import { escapeMarkdown } from "@/lib/platform/text";
import { settle } from "./answers";
import { commandIn, type Reply } from "./commands";
import { type Heard, type Incoming, inputOf } from "./heard";
import { RECEIPT_MARK } from "./kind";
import { linesMeant } from "./lines";
import { type Meant, meantBy } from "./meant";
import { quotedIn } from "./quotes";
import { backgroundOf, talk } from "./talk";

const TASK_QUOTE_LENGTH = 300;

async function passOn(heard: Heard, task: Task): Promise<string | null> {
  const { tx, user, message } = heard;
  const about = backgroundOf(heard, TASK_QUOTE_LENGTH).lines.join("\n");
  await followUp(tx, user, task, `message:${message.id}`, inputOf(message), about);
  await reportTo(tx, task, message.conversationId);
  const t = TASK_TEXTS[user.locale];
  if (await isUnfunded(tx, task)) return t.keptUntilFunded;
  // The web shows that the task is at work again. A chat app would show nothing until its result.
  return isOnWeb(heard.conversation) ? null : `${RECEIPT_MARK} ${t.passedOn(escapeMarkdown(nameOf(task)))}`;
}

/** A reply goes on with the task that it quotes, or else to the chat. Files in a reply to a task rule replace the rule's. */
async function reply(heard: Heard, quoted: MessageRow): Promise<Reply | null> {
  const { tx, user, conversation, message } = heard;
  const { threadId } = message;
  // What the person has since taken elsewhere may hold private words, and does not come back to a group.
  const within = conversation.group ? conversation.id : undefined;
  const task = threadId
    ? await tx.db.task.findFirst({ where: { threadId, userId: user.id, conversationId: within } })
    : null;
  const behind = await ruleBehind(tx, quoted, task);
  const rule = within && behind?.conversationId !== within ? null : behind;
  const files = filesOf(message);
  const replaced = rule?.kind === "task" && files.length > 0 ? await replaceFiles(tx, user, rule, files) : null;
  if (replaced && !message.text.trim()) return replaced;
  if (task)
    return { text: [replaced, await passOn(heard, task)].filter(Boolean).join("\n\n"), threadId: task.threadId };
  const item = conversation.group ? null : await aboutItem(tx, user, quoted);
  const about = [
    rule && aboutReply(rule, quoted),
    item?.text,
    replaced && "Errand has given the rule the attached files.",
  ];
  await talk(heard, about.filter(Boolean).join("\n"), item?.untrusted);
  return replaced;
}

/** An edit of a command is not run again, which would make a second reminder. */
function commandOf({ text, edited }: Incoming): ReturnType<typeof commandIn> {
  return edited ? null : commandIn(text);
}

/** Sends a stored message where it belongs: a command, an answer, a follow-up, or talk. Gives any reply that code makes. */
async function dispatch(heard: Heard, meant: Meant | null): Promise<Reply | null> {
  const { tx, user, conversation, incoming, message, quoted } = heard;
  const given = commandOf(incoming);
  if (given) return given.run(tx, user, conversation, { argument: given.argument, messageId: message.id });
  if (meant && (await settle(heard, meant))) return null;
  return quoted ? reply(heard, quoted) : talk(heard).then(() => null);
}

/** The message that this one replies to or changes, if Errand has it. */
async function repliedTo(
  tx: Tx,
  user: Actor,
  conversation: Conversation,
  { replyTo, edited, serviceId }: Incoming,
): Promise<MessageRow | null> {
  const conversationId = conversation.id;
  if (edited && serviceId) return messageAt(tx, conversationId, serviceId);
  if (!replyTo) return null;
  if (!("id" in replyTo)) {
    const found = await quotedIn(tx, user, conversation, replyTo);
    return found?.conversationId === conversationId ? found : null;
  }
  const quoted = await tx.db.message.findFirst({ where: { id: replyTo.id, conversationId } });
  if (quoted) return quoted;
  throw new Refusal("not_found", "replyTo: this conversation has no such message.", "要回复的消息不存在。");
}

/** Of a digest, the line that a reply means. Where that is unclear the digest stays, and the chat's agent decides. */
async function lineOf(tx: Tx, digest: MessageRow, { text, replyTo }: Incoming): Promise<MessageRow> {
  const picked = replyTo && "picked" in replyTo ? replyTo.picked : undefined;
  return linesMeant(await membersOf(tx, digest), text, picked).lines.at(-1) ?? digest;
}

/** The thread that a reply enters. A reply to one's own request goes on with the one task that it started. */
async function threadBehind(tx: Tx, quoted: MessageRow): Promise<string | null> {
  if (quoted.threadId || quoted.class !== INBOUND) return quoted.threadId;
  const where = { conversationId: quoted.conversationId, originMessageId: quoted.id };
  const [task, other] = await tx.db.task.findMany({ where, select: { threadId: true }, take: 2 });
  return task && !other ? task.threadId : null;
}

/** Takes one message from a person, on any channel. A repeated key gives the first message and does nothing more. */
export async function receive(
  tx: Tx,
  user: Actor,
  conversation: Conversation,
  incoming: Incoming,
): Promise<MessageRow> {
  const { key, text, files, serviceId, edited } = incoming;
  const conversationId = conversation.id;
  const target = await repliedTo(tx, user, conversation, incoming);
  // Services report an edit for a link's preview too.
  if (edited && target?.text === text) return target;
  const quoted = target?.class === DIGEST ? await lineOf(tx, target, incoming) : target;
  const isCommand = commandOf(incoming) !== null;
  const threadId = quoted && !isCommand ? await threadBehind(tx, quoted) : null;
  const message = await hear(tx, conversation, key, { text, files, replyToId: quoted?.id, threadId, serviceId });
  if (!message) return tx.db.message.findUniqueOrThrow({ where: { conversationId_key: { conversationId, key } } });

  const heard = { tx, user, conversation, incoming, message, quoted };
  const meant = isCommand ? null : await meantBy(heard, target);
  // A refusal undoes what the message began, but the message is kept, and the reason is said. Plain talk has none.
  const words = await (isCommand || quoted || meant
    ? attempt(tx, () => dispatch(heard, meant))
    : dispatch(heard, null));
  const said = isRefusal(words) ? escapeMarkdown(words.words[user.locale]) : words;
  const content = typeof said === "string" ? { text: said } : said;
  if (content?.text) await say(tx, conversation, `reply:${message.id}`, { class: "reply", ...content });
  // Their writing lifts quiet hours, and any block.
  if (!isOnWeb(conversation)) await wake(tx, "outbox", conversationId);
  return message;
}

type Sending = {
  to: string;
  conversationId?: string;
  content: string;
  replyTo?: string | null;
  files: FileRef[];
  key?: string;
};

export const sendMessage: Command<Sending, Message> = command(
  z
    .object({
      to: z.string().regex(/^agent:.{1,100}$/, 'must be "agent:<id>"'),
      conversationId: z.string().min(1).max(100).optional(),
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
  async (tx, user, { to, conversationId, content, replyTo, files, key = newId() }) => {
    const conversation = await inboundOnWeb(tx, user.id, to.slice("agent:".length), conversationId);
    const attached = files.map(({ path, size }) => ({ path: inside("", path), size }));
    if (!commandIn(content)) await titleFrom(tx, conversation, content, attached);
    return messageOfRow(
      await receive(tx, user, conversation, {
        key: `web:${key}`,
        text: content,
        files: attached,
        replyTo: replyTo ? { id: replyTo } : undefined,
      }),
      user,
      conversation.agentId,
    );
  },
);
