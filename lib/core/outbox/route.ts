import type { Adapter } from "@/lib/adapters/channels/adapter";
import { type Settings, settingsIn } from "@/lib/core/accounts/settings";
import { toActor, type UserRow } from "@/lib/core/accounts/users";
import { adapterOf } from "@/lib/core/conversations/channels";
import { DIGEST, WINDOW_LINE } from "@/lib/core/conversations/messages";
import { isQuestion, needKindOf } from "@/lib/core/needs/kind";
import { later } from "@/lib/platform/clock";
import type { Ctx } from "@/lib/platform/ctx";
import type { Channel, ChatWindow, Conversation, Message } from "@/lib/platform/db/generated/client";
import type { Lease } from "@/lib/platform/jobs/job";
import type { Actor } from "@/lib/platform/operation";
import { DAY } from "@/lib/platform/wall";
import { type Allowance, allowanceOf } from "./allowance";
import type { Facts, Queued } from "./policy";

/** Long enough to hold all of yesterday, however the clocks change. */
const COUNTED_MS = 2.1 * DAY;

/** A conversation, and all that it takes to reach it. */
export type Route = {
  ctx: Ctx;
  lease: Lease;
  user: Actor;
  settings: Settings;
  conversation: Conversation;
  channel: Pick<Channel, "id" | "userId" | "kind" | "secret" | "self" | "frontUntil" | "expiredAt">;
  adapter: Adapter;
  /** Null where the service needs none, and until the person has written. */
  window: ChatWindow | null;
  allowance: Allowance;
  /** The server's owner connected the channel. */
  owners: boolean;
  paused: boolean;
};

type RouteRow = Conversation &
  Omit<UserRow, "id"> &
  Omit<Route["channel"], "id" | "userId"> & {
    preferences: unknown;
    makerId: string;
    owners: boolean;
    paused: boolean;
    windowed: boolean;
  };

/** One statement for a chat with no window, because every reply and reminder pays for it. Null once the conversation is gone. */
export async function routeOf(ctx: Ctx, lease: Lease, id: string): Promise<Route | null> {
  const [row] = await ctx.db.$queryRaw<RouteRow[]>`
    SELECT c.*, u."name", u."owner", u."locale", u."timezone", u."preferences", u."disabledAt",
      u."hookPoints", a."backgroundPaused" AS "paused",
      h."userId" AS "makerId", h."kind", h."secret", h."self", h."frontUntil", h."expiredAt",
      EXISTS (SELECT FROM "ChatWindow" WHERE "channelId" = h."id" AND "address" = c."address") AS "windowed",
      (SELECT "owner" FROM "User" WHERE "id" = h."userId") AS "owners"
    FROM "Conversation" c JOIN "User" u ON u."id" = c."userId" JOIN "Channel" h ON h."id" = c."channelId"
      JOIN "Agent" a ON a."userId" = c."userId" AND a."id" = c."agentId"
    WHERE c."id" = ${id}`;
  if (!row) return null;
  const { kind, secret, self, frontUntil, expiredAt, owners, paused, channelId, address } = row;
  const user = toActor({ ...row, id: row.userId });
  const channel = { id: channelId, userId: row.makerId, kind, secret, self, frontUntil, expiredAt };
  const settings = settingsIn(user, row.preferences);
  const adapter = adapterOf(ctx, kind);
  const window = row.windowed ? await ctx.db.chatWindow.findFirst({ where: { channelId, address } }) : null;
  const allowance = allowanceOf(adapter.abilities, window, ctx.clock.now());
  return { ctx, lease, user, settings, conversation: row, channel, adapter, window, allowance, owners, paused };
}

type Row = Pick<
  Message,
  | "id"
  | "class"
  | "state"
  | "reason"
  | "dueAt"
  | "sentAt"
  | "card"
  | "needId"
  | "subject"
  | "awaited"
  | "forced"
  | "missed"
  | "staleAt"
  | "createdAt"
> & { needKind: string | null; needState: string | null; touched: boolean; doubted: boolean };

/** A message that is queued, or whose need still stands in the chat. `asks` is true of a question in any class,
 * and `touched` of one that has a send. */
export type Entry = Row & Queued & { asks: boolean };

function sortOf(type: string, asks: boolean): Queued["sort"] {
  if (type === "reply" || type === "reminder") return type;
  if (type === WINDOW_LINE) return "line";
  return asks ? "question" : "news";
}

/** Oldest first, and without their text. */
export async function entriesOf({ ctx, conversation }: Route): Promise<{ queue: Entry[]; cards: Entry[] }> {
  // The states are written out: as parameters they would hide their indexes, and the whole conversation would be read.
  const rows = await ctx.db.$queryRaw<Row[]>`
    SELECT m."id", m."class", m."state", m."reason", m."dueAt", m."card", m."needId", m."subject", m."awaited",
      m."forced", m."missed", m."staleAt", m."createdAt", n."kind" AS "needKind", n."state" AS "needState",
      COALESCE(m."sentAt", (SELECT "createdAt" FROM "Message" WHERE "id" = m."digestId")) AS "sentAt",
      EXISTS (SELECT FROM "Send" WHERE "messageId" = m."id") AS "touched",
      EXISTS (SELECT FROM "Send" WHERE "messageId" = m."id" AND "outcome" IS NULL) AS "doubted"
    FROM "Message" m LEFT JOIN "Need" n ON n."id" = m."needId"
    WHERE m."conversationId" = ${conversation.id} AND (m."state" = 'pending' OR m."state" = 'held' OR m."card" IS NOT NULL)
    ORDER BY m."seq"`;
  const reminders = rows.filter((row) => row.class === "reminder" && row.subject !== null);
  const latest = new Map(reminders.map(({ subject, id }) => [subject, id]));
  const entries = rows.map((row) => {
    const asks = row.needKind !== null && isQuestion(needKindOf(ctx, row.needKind));
    const closed = row.needId !== null && row.needState !== "open";
    const repeated = row.class === "reminder" && (latest.get(row.subject) ?? row.id) !== row.id;
    const begun = row.touched || row.class === DIGEST;
    return { ...row, asks, sort: sortOf(row.class, asks), begun, closed, repeated };
  });
  const queued = ({ state }: Entry): boolean => state === "pending" || state === "held";
  return { queue: entries.filter(queued), cards: entries.filter((entry) => !queued(entry)) };
}

/** The question that was asked last, of those that are open. */
export function openQuestion(cards: Entry[]): Entry | undefined {
  const open = cards.filter(({ asks, closed, card }) => asks && !closed && card === "open");
  return open.toSorted((a, b) => Number(a.sentAt ?? a.createdAt) - Number(b.sentAt ?? b.createdAt)).at(-1);
}

/** "While you were away" answers the person, and so is no push. */
async function pushesSent({ ctx, conversation }: Route): Promise<Pick<Facts, "counted" | "lastNewsAt">> {
  const rows = await ctx.db.$queryRaw<{ sentAt: Date; awaited: boolean; needKind: string | null }[]>`
    SELECT m."sentAt", m."awaited", n."kind" AS "needKind" FROM "Message" m LEFT JOIN "Need" n ON n."id" = m."needId"
    WHERE m."conversationId" = ${conversation.id} AND m."sentAt" > ${later(ctx.clock, -COUNTED_MS)}::timestamptz
      AND m."class" NOT IN ('reply', 'reminder', 'window') AND m."key" NOT LIKE 'away:%'
    ORDER BY m."sentAt"`;
  const news = rows.findLast(({ needKind }) => needKind === null || needKindOf(ctx, needKind).failure);
  return { counted: rows.flatMap(({ awaited, sentAt }) => (awaited ? [] : sentAt)), lastNewsAt: news?.sentAt ?? null };
}

export async function factsOf(route: Route, queue: Entry[], cards: Entry[]): Promise<Facts> {
  const { ctx, settings, conversation, channel, adapter, allowance, paused } = route;
  const pushes = queue.some(({ sort }) => sort === "question" || sort === "news");
  const asked = openQuestion(cards);
  return {
    ...settings,
    ...conversation,
    ...(pushes ? await pushesSent(route) : { counted: [], lastNewsAt: null }),
    loginExpired: channel.expiredAt !== null,
    windowClosed: allowance.closed !== null,
    lastSend: allowance.left === 1,
    cap: settings.dailyCaps[channel.kind] ?? adapter.abilities.dailyCap,
    paused,
    disabled: route.user.disabled,
    seenUntil: channel.frontUntil,
    asking: asked ? { awaited: asked.awaited, at: asked.sentAt ?? asked.createdAt } : null,
    now: ctx.clock.now(),
  };
}
