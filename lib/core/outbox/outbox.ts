import { actorOf } from "@/lib/core/accounts/users";
import { DIGEST, markHeld, setDelivery } from "@/lib/core/conversations/messages";
import type { Tx } from "@/lib/platform/ctx";
import type { Job } from "@/lib/platform/jobs/job";
import { wake } from "@/lib/platform/jobs/wake";
import { retract, staleCards } from "./cards";
import { dissolve, merge } from "./digest";
import { divert } from "./fallback";
import { forwardToWeb } from "./forward";
import { closureOf, tellHeld } from "./held";
import { sayLine } from "./line";
import { decideDelivery, decideLimit, type Stay, type Verdict } from "./policy";
import { type Entry, entriesOf, factsOf, type Route, routeOf } from "./route";
import { deliver, delivered } from "./send";
import { TEXTS } from "./texts";
import { noteFailure, TOLD_AFTER, withdrawStuck } from "./trouble";

type Judged = { message: Entry; verdict: Verdict };

/** After a step: look again at once, come back at a time, or sleep until woken. */
type Next = "again" | Date | null;

const stays = (verdict: Verdict): verdict is Stay => verdict.do === "hold" || verdict.do === "wait";

/** Only the person can make the service take it. */
const isMissed = ({ window }: Route, { reason }: Verdict): boolean =>
  reason === "window" || reason === "login" || (reason === "blocked" && window !== null);

function reasonOf(route: Route, verdict: Verdict): string {
  const { user, conversation, adapter } = route;
  const t = TEXTS[user.locale];
  const plain = t.reasons[verdict.reason];
  const failed = verdict.reason === "retry" || verdict.reason === "blocked";
  const cause = verdict.reason === "window" ? closureOf(route) : failed && conversation.failure;
  const reason = cause ? t.because(plain, cause) : plain;
  return adapter.abilities.onPage && stays(verdict) ? t.onPage(reason) : reason;
}

/** Whether a verdict is carried out by writing it down. A page needs no send for a reply, nor with no browser to notify. */
function needsNoSend({ adapter, channel }: Route, { message, verdict }: Judged): boolean {
  if (verdict.do !== "send") return verdict.do !== "merge";
  return adapter.abilities.onPage && (message.sort === "reply" || channel.secret === null);
}

function isRecorded(route: Route, { message, verdict }: Judged): boolean {
  if (!stays(verdict)) return false;
  const state = verdict.do === "hold" ? "held" : "pending";
  const sameTime = message.dueAt?.getTime() === verdict.until?.getTime();
  return message.state === state && sameTime && message.reason === reasonOf(route, verdict);
}

/** One statement for each verdict, however many messages have it. */
async function record(tx: Tx, route: Route, judged: Judged[]): Promise<void> {
  const groups = new Map<string, { verdict: Verdict; messages: Entry[] }>();
  for (const { message, verdict } of judged) {
    const key = JSON.stringify(verdict);
    const group = groups.get(key) ?? { verdict, messages: [] };
    group.messages.push(message);
    groups.set(key, group);
  }
  const userId = route.user.id;
  for (const { verdict, messages } of groups.values()) {
    const reason = reasonOf(route, verdict);
    const ids = messages.map(({ id }) => id);
    if (verdict.do === "hold") await markHeld(tx, userId, ids);
    if (stays(verdict)) {
      await setDelivery(tx, userId, ids, {
        state: verdict.do === "hold" ? "held" : "pending",
        reason,
        dueAt: verdict.until,
        // What waits for a disabled user then comes as one message too.
        ...((isMissed(route, verdict) || verdict.reason === "disabled") && { missed: true }),
      });
    } else if (verdict.do === "withdraw")
      await setDelivery(tx, userId, ids, { state: "withdrawn", reason, dueAt: null });
    else await delivered(tx, userId, messages, { reason, sentAt: verdict.do === "send" ? tx.clock.now() : null });
  }
}

/** Sends the first that is due. Replies and reminders change no verdict, so a run of them needs no second look. */
async function sendFirst(route: Route, due: Judged[]): Promise<void> {
  const { ctx, lease, user, adapter } = route;
  const bundle = (["away", "last"] as const).find((sort) => due.some(({ verdict }) => verdict.reason === sort));
  if (bundle || due[0]?.verdict.do === "merge") {
    const merged = due.filter(({ verdict }) => (bundle ? verdict.reason === bundle : verdict.do === "merge"));
    const reasons = new Map(merged.map(({ message, verdict }) => [message.id, reasonOf(route, verdict)]));
    const digest = await lease.commit((tx) => merge(tx, route, reasons, bundle));
    const unsent = adapter.abilities.onPage && route.channel.secret === null;
    if (digest && !unsent)
      await deliver(route, digest, TEXTS[user.locale].reasons[digest.awaited ? "awaited" : "clear"]);
    return;
  }
  const direct = ({ verdict }: Judged): boolean => verdict.reason === "reply" || verdict.reason === "reminder";
  for (const [index, judged] of due.entries()) {
    if (index > 0 && (!direct(judged) || route.window || lease.spent())) return;
    const message = await ctx.db.message.findUnique({ where: { id: judged.message.id } });
    if (!message || !(await deliver(route, message, reasonOf(route, judged.verdict))) || !direct(judged)) return;
  }
}

function earliest(dates: (Date | null | undefined)[]): Date | null {
  return dates.reduce<Date | null>((first, date) => (date && (!first || date < first) ? date : first), null);
}

async function step(route: Route): Promise<Next> {
  const { lease, user, conversation } = route;
  const { queue, cards } = await entriesOf(route);
  if (conversation.closed && queue.length > 0)
    return lease.commit((tx) => forwardToWeb(tx, route, queue)).then(() => "again");
  // What a digest should carry depends on the window as it is now.
  const unsent = route.window && queue.find((entry) => entry.class === DIGEST && !entry.touched && !entry.forced);
  if (unsent) return lease.commit((tx) => dissolve(tx, { id: unsent.id, userId: user.id })).then(() => "again");

  const facts = await factsOf(route, queue, cards);
  const judged = decideDelivery(queue, facts);
  // One that has begun to arrive ends here, or its first parts would come twice.
  const missed = judged.flatMap(({ message, verdict }) =>
    isMissed(route, verdict) && !message.touched ? message : [],
  );
  if (missed.length > 0 && (await divert(route, missed))) return "again";
  const written = judged.filter((each) => needsNoSend(route, each) && !isRecorded(route, each));
  if (written.length > 0) {
    await lease.commit(async (tx) => {
      await record(tx, route, written);
      if (written.some(({ message }) => message.sort !== "reply")) tx.live.changed(tx, user.id);
    });
  }

  const limit = decideLimit({ ...facts, windowClosed: false }, queue, facts.now);
  const [stale] = staleCards(cards);
  const due = judged.filter((each) => !needsNoSend(route, each));
  // Old buttons go before a new question brings its own, but no reply or reminder waits for that.
  const urgent = due.some(({ message }) => message.sort === "reply" || message.sort === "reminder");
  if (stale && !limit && !urgent && (due.length === 0 || conversation.failures === 0))
    return retract(route, stale).then(() => "again");
  if (due.length > 0 && route.allowance.readyAt) return route.allowance.readyAt;
  if (due.length > 0) return sendFirst(route, due).then(() => "again");
  // A push that went changes what the others wait for.
  if (written.some(({ message, verdict }) => !stays(verdict) && (message.needId || message.sort === "news")))
    return "again";

  const waiting = judged.flatMap(({ verdict }) => (stays(verdict) ? verdict : []));
  if (waiting.length === 0 && conversation.failures > 0 && !conversation.blocked)
    await lease.commit((tx) => withdrawStuck(tx, conversation, TEXTS[user.locale].nothingWaits));
  await tellHeld(route, judged);
  const line = limit || user.disabled ? null : await sayLine(route, waiting);
  if (line === "said") return "again";
  const closing = waiting.length > 0 && !facts.windowClosed ? route.allowance.closesAt : null;
  const lapsing = queue.flatMap(({ staleAt }) => (staleAt && staleAt > facts.now ? staleAt : []));
  const times = [...waiting.map(({ until }) => until), ...(waiting.length > 0 ? lapsing : [])];
  return earliest([...times, (stale || route.window) && limit?.until, closing, line]);
}

/** Carries out the policy for one conversation. */
const outboxJob: Job = {
  name: "outbox",
  priority: "chat",
  async run(ctx, conversationId, lease) {
    while (!lease.spent()) {
      const route = await routeOf(ctx, lease, conversationId);
      const next = route && (await step(route));
      if (next !== "again") return next;
    }
    return ctx.clock.now();
  },
  /** Crashes count as failed sends, so that the person is told and the wait stays short. */
  async giveUp(tx, id) {
    const conversation = await tx.db.conversation.findUnique({ where: { id } });
    if (!conversation) return;
    const user = await actorOf(tx, conversation.userId);
    const first = await tx.db.message.findFirst({
      where: { conversationId: id, state: "pending" },
      orderBy: { seq: "asc" },
    });
    const failures = Math.max(conversation.failures, TOLD_AFTER - 1);
    await noteFailure(tx, user, { ...conversation, failures }, { reason: TEXTS[user.locale].broken }, first);
    await wake(tx, outboxJob, id);
  },
};

/** Has the policy look again at all that is queued for a user, and at the windows that may be closing. */
const unholdJob: Job = {
  name: "unhold",
  priority: "chat",
  onResume: true,
  run: (_ctx, userId, lease) =>
    lease.commit(async (tx) => {
      // Pending ones too: the outbox may be about to hold one under the settings that it read before.
      const rows = await tx.db.$queryRaw<{ conversationId: string }[]>`
        SELECT "conversationId" FROM "Message" WHERE ("state" = 'pending' OR "state" = 'held') AND "userId" = ${userId}
        UNION SELECT "id" FROM "Conversation" JOIN "ChatWindow" USING ("channelId", "address") WHERE "userId" = ${userId}
        ORDER BY 1`;
      for (const { conversationId } of rows) await wake(tx, outboxJob, conversationId);
      return null;
    }),
};

export const outboxJobs: Job[] = [outboxJob, unholdJob];
