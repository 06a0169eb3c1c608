import type { Inbound, InboundMessage, Press, Pressed } from "@/lib/adapters/channels/service";
import { actorOf } from "@/lib/core/accounts/users";
import { adapterOf, updateChannel } from "@/lib/core/conversations/channels";
import { conversationAt } from "@/lib/core/conversations/conversations";
import { say } from "@/lib/core/conversations/messages";
import { notYours, press } from "@/lib/core/outbox/press";
import { noteBlocked, noteUnblocked } from "@/lib/core/outbox/trouble";
import { openWindow } from "@/lib/core/outbox/windows";
import { addresseeOf } from "@/lib/features/chat/addressee";
import type { Tx } from "@/lib/platform/ctx";
import type { Channel, Conversation, Prisma, Sender } from "@/lib/platform/db/generated/client";
import { wake } from "@/lib/platform/jobs/wake";
import type { Actor } from "@/lib/platform/operation";
import { escapeMarkdown } from "@/lib/platform/text";
import { enqueue, hasArrivals } from "./arrivals";
import { deliver, nothing } from "./deliver";
import { offerMenu } from "./menus";
import { keyFor } from "./senders";
import { serviceOf } from "./service";
import { TEXTS } from "./texts";

/** The sender that an event is from. It cannot be removed, nor its channel disconnected, until the commit. */
export async function senderOf(tx: Tx, channel: Channel, { sender }: Inbound): Promise<Sender | undefined> {
  const [row] = await tx.db.$queryRaw<Sender[]>`
    SELECT * FROM "Sender" WHERE "channelId" = ${channel.id} AND "serviceId" = ${sender.id} FOR KEY SHARE`;
  return row;
}

/** In a group, a message is for the bot if it mentions it, replies to it, or goes on with an album that did. */
export async function isForBot(tx: Tx, channel: Channel, event: InboundMessage): Promise<boolean> {
  const { group, address, replyTo, album } = event;
  if (!group || group.mentioned) return true;
  if (!replyTo && !album) return false;
  const here = await tx.db.conversation.findMany({ where: { channelId: channel.id, address }, select: { id: true } });
  const conversationId = { in: here.map(({ id }) => id) };
  const serviceId = replyTo?.serviceId;
  if (serviceId && (await tx.db.send.count({ where: { conversationId, serviceId } })) > 0) return true;
  if (!album) return false;
  return (await tx.db.arrival.count({ where: { conversationId, event: { path: ["album"], equals: album } } })) > 0;
}

export async function noteStranger(tx: Tx, channel: Channel, { sender }: Inbound): Promise<void> {
  await updateChannel(tx, channel.id, { stranger: { ...sender, at: tx.clock.now().toISOString() } });
  tx.live.changed(tx, channel.userId);
}

/**
 * The sender's conversation at an address that holds this message, or else the one with their agent. There are
 * several once a sender has moved to another agent.
 */
async function conversationWith(
  tx: Tx,
  { channelId, userId, agentId }: Sender,
  address: string,
  serviceId: string,
): Promise<Conversation | undefined> {
  const all = await tx.db.conversation.findMany({ where: { channelId, userId, address } });
  for (const former of all.filter((conversation) => conversation.agentId !== agentId)) {
    const where = { conversationId: former.id, serviceId };
    if ((await tx.db.send.count({ where })) + (await tx.db.message.count({ where })) > 0) return former;
  }
  return all.find((conversation) => conversation.agentId === agentId);
}

/** The sender's agent, unless the message answers what another has said in this chat. */
async function agentFor(tx: Tx, user: Actor, sender: Sender, event: InboundMessage): Promise<string> {
  const { address, edited, serviceId } = event;
  if (edited) return ((await conversationWith(tx, sender, address, serviceId)) ?? sender).agentId;
  const all = await tx.db.conversation.findMany({ where: { channelId: sender.channelId, userId: user.id, address } });
  if (all.every(({ agentId }) => agentId === sender.agentId)) return sender.agentId;
  const id = await addresseeOf(tx, user, all, event);
  return (all.find((conversation) => conversation.id === id) ?? sender).agentId;
}

/** `queued` leaves even plain text to the job. */
export async function takeMessage(
  tx: Tx,
  channel: Channel,
  sender: Sender,
  { context, ...written }: InboundMessage,
  queued: boolean,
): Promise<void> {
  // An edit changes only the words: the files came with the first version.
  const event = written.edited ? { ...written, attachments: [], album: undefined } : written;
  if (event.edited && !event.text.trim()) return;
  const { address, group } = event;
  const { name } = event.sender;
  const user = await actorOf(tx, sender.userId);
  const agentId = await agentFor(tx, user, sender, event);
  const place = { userId: sender.userId, agentId, channelId: channel.id, address };
  const facts = { group: group !== null, title: group?.title ?? name, at: new Date(event.at) };
  const conversation = await conversationAt(tx, place, facts);
  await openWindow(tx, channel, { ...event, context });
  // A restored cursor may bring again what the original server has answered.
  if (conversation.readUntil && facts.at < conversation.readUntil && !serviceOf(tx, channel.kind).backfill) return;
  if (name !== sender.name) await tx.db.sender.updateMany({ where: { id: sender.id }, data: { name } });
  await offerMenu(tx, channel, conversation);

  if (queued || event.attachments.length > 0 || event.album || (await hasArrivals(tx, conversation.id)))
    return enqueue(tx, conversation.id, event);
  await deliver(tx, { user, channel, conversation }, event, nothing());
}

export async function takePress(tx: Tx, channel: Channel, sender: Sender | undefined, event: Press): Promise<Pressed> {
  const user = await actorOf(tx, (sender ?? channel).userId);
  const asked = sender && (await conversationWith(tx, sender, event.address, event.serviceId));
  if (!asked) return { press: event, toast: notYours(user.locale) };
  if (user.disabled) return { press: event, toast: TEXTS[user.locale].disabled };
  // A press shows that they are there, as writing does.
  const conversation = await conversationAt(tx, asked, { ...asked, at: new Date(event.at) });
  await openWindow(tx, channel, event);
  const { settled, ...pressed } = await press(tx, user, conversation, event);
  // Such a service shows no toast, and leaves the buttons there.
  if (!settled && adapterOf(tx, channel.kind).abilities.buttons === "some")
    await say(tx, conversation, keyFor(event.sender.id, event.key), {
      class: "reply",
      text: escapeMarkdown(pressed.toast),
    });
  await (asked.blocked ? noteUnblocked(tx, conversation) : wake(tx, "outbox", conversation.id));
  return { press: event, ...pressed };
}

/** The conversations in a chat and its topics. */
export function inChat(channel: Channel, address: string): Prisma.ConversationWhereInput {
  return { channelId: channel.id, OR: [{ address }, { address: { startsWith: `${address}:` } }] };
}

/** Whoever did it: anyone who manages a group can remove the bot from it. */
export async function takeBlock(tx: Tx, channel: Channel, event: Inbound): Promise<void> {
  const { type, address, at } = event;
  if (type === "unblocked" && event.context) await openWindow(tx, channel, event);
  const where = { ...inChat(channel, address), closed: false };
  const told = new Set<string>();
  for (const conversation of await tx.db.conversation.findMany({ where, orderBy: { lastInboundAt: "desc" } })) {
    const { userId, lastInboundAt } = conversation;
    // Events can come out of order, and services count whole seconds.
    const outdated = lastInboundAt !== null && lastInboundAt.getTime() >= at + 1_000;
    if (type === "unblocked") await noteUnblocked(tx, conversation);
    else if (!outdated && !told.has(userId)) await noteBlocked(tx, await actorOf(tx, userId), conversation);
    told.add(userId);
  }
}
