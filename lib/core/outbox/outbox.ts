import type { Adapter, Part, SendOutcome } from "@/lib/adapters/channels/adapter";
import { lockUser, toActor, type UserRow } from "@/lib/core/accounts/users";
import { requireAgent } from "@/lib/core/agents/agents";
import { filesOf, releaseHeld, setDelivery } from "@/lib/core/conversations/messages";
import { ask, needDelivered, openNeeds } from "@/lib/core/needs/needs";
import { later } from "@/lib/platform/clock";
import type { Ctx, Tx } from "@/lib/platform/ctx";
import type { Message } from "@/lib/platform/db/generated/client";
import type { Job, Lease } from "@/lib/platform/jobs/job";
import { wake } from "@/lib/platform/jobs/wake";
import { type Actor, Paging, type Procedure, procedure } from "@/lib/platform/operation";
import { storable } from "@/lib/platform/text";
import { type Delivery, decideDelivery } from "./policy";
import { TEXTS } from "./texts";
import { undeliveredNeed } from "./undelivered";

declare module "@/lib/platform/ctx" {
  interface Seams {
    adapters: readonly Adapter[];
  }
}

const UNKNOWN_RETRY_MS = 5_000;

type Route = { ctx: Ctx; lease: Lease; user: Actor; adapter: Adapter; address: string; agent: Agent };
type Agent = { id: string; backgroundPaused: boolean };

/** Commits the intent, then sends. An intent that was already there is a send whose outcome nobody saw. */
async function sendPart(route: Route, message: Message, part: number, content: Part): Promise<SendOutcome> {
  const { id: messageId, conversationId } = message;
  const earlier = await route.lease.commit(async (tx) => {
    const data = { messageId, part, conversationId, createdAt: tx.clock.now() };
    const { count } = await tx.db.send.createMany({ data, skipDuplicates: true });
    return count > 0 ? null : tx.db.send.findUnique({ where: { messageId_part: { messageId, part } } });
  });
  if (earlier?.serviceId) return { outcome: "sent", serviceId: earlier.serviceId };
  if (earlier && !route.adapter.abilities.idempotent) {
    return { outcome: "unknown", reason: TEXTS[route.user.locale].interrupted };
  }
  return route.adapter.send(route.address, content, `${messageId}-${part}`);
}

async function record(tx: Tx, route: Route, message: Message, part: number, sent: SendOutcome): Promise<void> {
  const where = { messageId: message.id, part };
  if (sent.outcome === "sent") return void (await tx.db.send.updateMany({ where, data: sent }));

  const reason = storable(sent.reason);
  const repeatable = route.adapter.abilities.idempotent ? UNKNOWN_RETRY_MS : undefined;
  const retryAfterMs = sent.outcome === "refused" ? sent.retryAfterMs : repeatable;
  if (retryAfterMs !== undefined) {
    await tx.db.send.deleteMany({ where });
    return setDelivery(tx, message, { state: "pending", reason, dueAt: later(tx.clock, retryAfterMs) });
  }
  await tx.db.send.updateMany({ where, data: { outcome: sent.outcome } });
  await setDelivery(tx, message, { state: sent.outcome === "refused" ? "failed" : "unknown", reason });
  const { id: messageId, conversationId, text } = message;
  const subject = message.threadId ?? conversationId;
  const earlier = await tx.db.need.count({ where: { userId: message.userId, subject, kind: undeliveredNeed.name } });
  const payload = { messageId, conversationId, text, reason };
  await ask(tx, route.user, undeliveredNeed, `undelivered:${messageId}:${earlier}`, {
    subject,
    conversationId,
    payload,
  });
}

async function delivered(tx: Tx, message: Message): Promise<void> {
  await setDelivery(tx, message, { state: "sent", reason: null });
  if (message.needId) await needDelivered(tx, message.userId, message.needId);
}

async function deliver(route: Route, message: Message): Promise<void> {
  const { ctx, lease, user, adapter } = route;
  const needClosed = message.needId !== null && (await openNeeds(ctx, user.id, { id: message.needId })).length === 0;
  const decide = (): Delivery =>
    decideDelivery({ class: message.class, needClosed, paused: route.agent.backgroundPaused });
  if (!decide().send) {
    return lease.commit(async (tx) => {
      // Decided again under the lock that a resume takes, or a message could be held just after the others were let go.
      await lockUser(tx, user.id);
      route.agent = await requireAgent(tx, user.id, route.agent.id);
      const delivery = decide();
      if (!delivery.send)
        await setDelivery(tx, message, { state: delivery.state, reason: TEXTS[user.locale][delivery.reason] });
    });
  }
  const parts = adapter.render({ text: message.text, files: filesOf(message) });
  if (parts.length === 0) return lease.commit((tx) => delivered(tx, message));
  for (const [index, part] of parts.entries()) {
    const sent = await sendPart(route, message, index, part);
    await lease.commit(async (tx) => {
      await record(tx, route, message, index, sent);
      if (sent.outcome === "sent" && index === parts.length - 1) await delivered(tx, message);
    });
    if (sent.outcome !== "sent") return;
  }
}

/** Sends one conversation's messages in order. */
const outboxJob: Job = {
  name: "outbox",
  priority: "chat",
  async run(ctx, conversationId, lease) {
    let route: Route | undefined;
    while (!lease.spent()) {
      // The state is written out: as a parameter it would hide its index, and the whole conversation would be read.
      const [message] = await ctx.db.$queryRaw<Message[]>`
        SELECT * FROM "Message" WHERE "conversationId" = ${conversationId} AND "state" = 'pending'
        ORDER BY "seq" LIMIT 1`;
      if (!message) return null;
      if (message.dueAt && message.dueAt > ctx.clock.now()) return message.dueAt;
      route ??= await routeOf(ctx, lease, conversationId);
      await deliver(route, message);
    }
    return ctx.clock.now();
  },
};

/** Has the policy look again at what it holds for a user. */
const unholdJob: Job = {
  name: "unhold",
  priority: "chat",
  onResume: true,
  run: (_ctx, userId, lease) =>
    lease.commit(async (tx) => {
      for (const conversationId of await releaseHeld(tx, userId)) await wake(tx, outboxJob, conversationId);
      return null;
    }),
};

export const outboxJobs: Job[] = [outboxJob, unholdJob];

type RouteRow = UserRow & { address: string; channel: string; agentId: string; backgroundPaused: boolean };

/** One statement, because every reminder pays for it. */
async function routeOf(ctx: Ctx, lease: Lease, id: string): Promise<Route> {
  const [row] = await ctx.db.$queryRaw<RouteRow[]>`
    SELECT u."id", u."name", u."owner", u."locale", u."timezone", c."address", c."agentId", h."kind" AS "channel",
      a."backgroundPaused"
    FROM "Conversation" c JOIN "User" u ON u."id" = c."userId" JOIN "Channel" h ON h."id" = c."channelId"
      JOIN "Agent" a ON a."userId" = c."userId" AND a."id" = c."agentId"
    WHERE c."id" = ${id}`;
  if (!row) throw new Error(`unknown conversation ${id}`);
  const { address, channel, agentId, backgroundPaused } = row;
  const adapter = ctx.seams.adapters.find(({ kind }) => kind === channel);
  if (!adapter) throw new Error(`unknown channel kind ${channel}`);
  return { ctx, lease, user: toActor(row), adapter, address, agent: { id: agentId, backgroundPaused } };
}

type OutboxRow = Pick<Message, "id" | "text" | "state" | "reason" | "dueAt">;

export const listOutbox: Procedure<Paging, OutboxRow[]> = procedure(Paging, (ctx, user, { limit, offset }) =>
  ctx.db.message.findMany({
    where: { userId: user.id, state: { not: null } },
    select: { id: true, text: true, state: true, reason: true, dueAt: true },
    orderBy: { seq: "desc" },
    take: limit,
    skip: offset,
  }),
);
