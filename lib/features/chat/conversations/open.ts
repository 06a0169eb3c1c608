import { z } from "zod";
import {
  conversationOf,
  holdWebConversation,
  isOnWeb,
  type Listed,
  requireConversation,
  webChannelId,
  webConversation,
} from "@/lib/core/conversations/conversations";
import { copyInto } from "@/lib/core/conversations/copies";
import { INBOUND } from "@/lib/core/conversations/messages";
import { addConversation, Name, namedConversation, sideOf, Title } from "@/lib/core/conversations/named";
import { titleOf } from "@/lib/core/conversations/title";
import { placeConversation } from "@/lib/features/projects/conversations";
import type { Tx } from "@/lib/platform/ctx";
import type { Conversation, Message } from "@/lib/platform/db/generated/client";
import { Refusal } from "@/lib/platform/errors";
import { type Actor, type ById, type Command, command } from "@/lib/platform/operation";
import { inheritContext, messagesUpTo } from "./context";
import { TEXTS } from "./texts";

const Id = z.string().min(1).max(100);

const ALREADY_DONE =
  "Every request above was dealt with there, even one that shows no answer here: act on it again only if the person asks again.";
const BRANCH_NOTE = `The person has branched a new conversation from this point of an earlier one, whose later messages are not shown. ${ALREADY_DONE} Files, tasks and rules are as they are now.`;
const SIDE_NOTE = `The person has opened a side chat beside the conversation above, which goes on without you and will not see this. ${ALREADY_DONE}`;

type Opening = { agentId: string; name?: string; projectId?: string; reuse?: boolean };

async function unnamed(tx: Tx, userId: string, { agentId, projectId, reuse }: Opening): Promise<Conversation> {
  const untouched = { title: "", closed: false, sideOfId: null, archivedAt: null, messages: { none: {} } };
  const { id: main } = await webConversation(tx, userId, agentId);
  const where = {
    ...untouched,
    userId,
    agentId,
    channelId: webChannelId(userId),
    projectId: projectId ?? null,
    id: { not: main },
  };
  return (reuse && (await tx.db.conversation.findFirst({ where }))) || addConversation(tx, { userId, agentId });
}

/** The web conversation of that name, or with no name a new one. `reuse` takes one in which nothing was said, if there is one. */
export const openConversation: Command<Opening, Listed> = command(
  z.object({
    agentId: z.string().max(100),
    name: Name.optional(),
    projectId: Id.optional(),
    reuse: z.boolean().optional(),
  }),
  async (tx, user, opening) => {
    const { agentId, name, projectId } = opening;
    const found = await (name ? namedConversation(tx, user.id, agentId, name) : unnamed(tx, user.id, opening));
    if (projectId && projectId !== found.projectId) await placeConversation.run(tx, user, { id: found.id, projectId });
    return conversationOf(tx, user, found.id);
  },
);

/** In a chat app the person saw only what reached them. */
const reached = ({ class: kind, state }: Message): boolean =>
  kind === INBOUND || state === "sent" || state === "merged" || state === "unknown";

async function seenUpTo(tx: Tx, user: Actor, { conversationId, seq }: Message): Promise<Message[]> {
  const messages = await messagesUpTo(tx, conversationId, seq);
  return isOnWeb(await requireConversation(tx, user.id, conversationId)) ? messages : messages.filter(reached);
}

/** A new web conversation that goes on from a message, of any private conversation. It starts no run. */
export const branchConversation: Command<ById & { messageId: string; title?: string }, Listed> = command(
  z.object({ id: Id, messageId: Id, title: Title.optional() }),
  async (tx, user, { id, messageId, title }) => {
    const found = await requireConversation(tx, user.id, id);
    // So that it is not deleted while it is being copied.
    const from = isOnWeb(found) ? await holdWebConversation(tx, user.id, id) : found;
    if (from.group)
      throw new Refusal("conflict", "A group's conversation cannot be branched.", "群聊里的对话不能创建分支。");
    const message = await tx.db.message.findFirst({ where: { id: messageId, conversationId: id } });
    if (!message)
      throw new Refusal("not_found", "messageId: this conversation has no such message.", "这个对话里没有这条消息。");

    const messages = await seenUpTo(tx, user, message);
    const asked = messages.findLast((each) => each.class === INBOUND) ?? messages.at(-1);
    const own = title ?? TEXTS[user.locale].branch(titleOf((isOnWeb(from) && from.title) || (asked?.text ?? "")));
    const branch = await addConversation(tx, from, { title: own, branchedAtId: messageId });
    await copyInto(tx, branch, messages);
    // A branch's own thread may begin later than its copies do.
    const original = message.copyOf ? await tx.db.message.findUnique({ where: { id: message.copyOf } }) : null;
    await inheritContext(tx, user, branch, original ? await seenUpTo(tx, user, original) : messages, BRANCH_NOTE);
    return conversationOf(tx, user, branch.id);
  },
);

async function sideChatOf(tx: Tx, user: Actor, id: string): Promise<Listed> {
  const main = await holdWebConversation(tx, user.id, id);
  if (main.sideOfId)
    throw new Refusal("conflict", "A side chat cannot have one of its own.", "侧边对话不能再开侧边对话。");
  const open = await sideOf(tx, id);
  const side = open ?? (await addConversation(tx, main, { sideOfId: id }));
  if (!open) await inheritContext(tx, user, side, await messagesUpTo(tx, id), SIDE_NOTE);
  return conversationOf(tx, user, side.id);
}

/** A conversation's one side chat, made if it has none. With no `id`, that of the agent's main conversation. */
export const openSideChat: Command<{ id?: string; agentId?: string }, Listed> = command(
  z
    .object({ id: Id.optional(), agentId: Id.optional() })
    .refine(({ id, agentId }) => id ?? agentId, "give id or agentId"),
  async (tx, user, { id, agentId = "" }) =>
    sideChatOf(tx, user, id ?? (await webConversation(tx, user.id, agentId)).id),
);
