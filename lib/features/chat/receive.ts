import { z } from "zod";
import { inboundOnWeb, isOnWeb } from "@/lib/core/conversations/conversations";
import {
  DIGEST,
  hear,
  INBOUND,
  MESSAGE_LIMIT,
  type Message,
  messageAt,
  messageOfRow,
} from "@/lib/core/conversations/messages";
import { waits } from "@/lib/core/conversations/screening";
import { membersOf } from "@/lib/core/outbox/digest";
import { expansionOf } from "@/lib/features/extensions/templates/expand";
import type { Tx } from "@/lib/platform/ctx";
import type { Conversation, Message as MessageRow } from "@/lib/platform/db/generated/client";
import { Refusal } from "@/lib/platform/errors";
import { inside } from "@/lib/platform/files/paths";
import { FileRef } from "@/lib/platform/files/types";
import { newId } from "@/lib/platform/ids";
import { wake } from "@/lib/platform/jobs/wake";
import { type Actor, type Command, command, sizedText } from "@/lib/platform/operation";
import type { Incoming } from "./heard";
import { linesMeant } from "./lines";
import { quotedIn } from "./quotes";
import { commandOf, route } from "./route";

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
export async function receive(tx: Tx, user: Actor, conversation: Conversation, typed: Incoming): Promise<MessageRow> {
  const expansion = await expansionOf(tx, user, typed.text, conversation.group);
  const incoming: Incoming = { ...typed, ...expansion, expanded: expansion !== null && "text" in expansion };
  const { key, text, files, serviceId, edited } = incoming;
  const conversationId = conversation.id;
  const target = await repliedTo(tx, user, conversation, incoming);
  // Services report an edit for a link's preview too.
  if (edited && target?.text === text) return target;
  const quoted = target?.class === DIGEST ? await lineOf(tx, target, incoming) : target;
  const given = commandOf(incoming);
  const threadId = quoted && !given && !incoming.trouble ? await threadBehind(tx, quoted) : null;
  const message = await hear(tx, conversation, key, { text, files, replyToId: quoted?.id, threadId, serviceId });
  if (!message) return tx.db.message.findUniqueOrThrow({ where: { conversationId_key: { conversationId, key } } });

  const { at, replyTo, shared, spoken, notes, expanded, trouble } = incoming;
  const parcel = {
    targetId: target?.id,
    at: at?.toISOString(),
    replyTo,
    shared,
    edited,
    spoken,
    notes,
    expanded,
    trouble,
  };
  if (given?.urgent || !(await waits(tx, user, message, parcel)))
    await route({ tx, user, conversation, incoming, message, quoted }, target);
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
