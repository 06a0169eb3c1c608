import { z } from "zod";
import { requireAgent } from "@/lib/core/agents/agents";
import { adapterOf } from "@/lib/core/conversations/channels";
import { findWebConversation, isNamed, isOnWeb, requireConversation } from "@/lib/core/conversations/conversations";
import { filesOf, INBOUND, recentMessages } from "@/lib/core/conversations/messages";
import { sideOf } from "@/lib/core/conversations/named";
import { Screening } from "@/lib/core/conversations/screening";
import { type Need, needOf } from "@/lib/core/needs/needs";
import { type Run, runsOf, type Step } from "@/lib/core/runs/steps";
import { PLAN_SUBJECT } from "@/lib/features/planner/daily/message";
import { itemIdOf } from "@/lib/features/planner/items/item";
import { ruleIdOf } from "@/lib/features/rules/rule";
import { type Task, tasksOf } from "@/lib/features/tasks/views";
import type { Scope } from "@/lib/platform/ctx";
import type { Conversation, Message } from "@/lib/platform/db/generated/client";
import type { FileRef } from "@/lib/platform/files/types";
import { type Actor, type Procedure, procedure } from "@/lib/platform/operation";
import { clip, oneLine } from "@/lib/platform/text";

const MOST_MESSAGES = 2_000;

export type MessageItem = {
  type: "message";
  id: string;
  mine: boolean;
  /** Why the agent has not been given it. */
  screening: Screening | null;
  /** inbound, reply, reminder, need or result. */
  class: string;
  text: string;
  files: FileRef[];
  quote: { id: string; text: string } | null;
  /** Tasks that this message of the person's started. */
  started: Task[];
  /** The task that it came from or went to, and that a reply to it enters. */
  task: Task | null;
  /** The rule that it came from or confirms, while that is still there. */
  ruleId: string | null;
  /** The day of the plan that it holds. */
  planDay: string | null;
  /** The same for an item. */
  itemId: string | null;
  /** The need that it asks, open or closed. */
  need: Need | null;
  /** The turn that ended with it. */
  runId: string | null;
  createdAt: Date;
};

export type TimelineItem =
  | MessageItem
  /** What the model said between steps. */
  | { type: "words"; id: string; text: string; createdAt: Date }
  /** Tool calls in a row, or alone the step that compacted the history. */
  | { type: "steps"; id: string; steps: Step[]; createdAt: Date };

export type Timeline = {
  agent: { id: string; name: string };
  /** Null for any conversation but a named one. */
  named: { id: string; name: string } | null;
  /** Null until the agent's default conversation is first used. */
  conversationId: string | null;
  /** Its side chat, while one is open. For a side chat, `sideOfId` is the conversation that it is beside. */
  sideId: string | null;
  sideOfId: string | null;
  /** For a branch, the message that it goes on from, while the conversation of that is still there. */
  origin: { messageId: string; title: string } | null;
  /** Its last message, if that is the agent's and no page has shown it. */
  unreadId: string | null;
  /** Oldest first. */
  items: TimelineItem[];
  hasMore: boolean;
  /** The message before them, once a timeline can hold no more. */
  olderId: string | null;
  /** The turn at work. Its streamed text is the draft with this run's id. */
  turn: { conversationId: string; runId: string; retryAt: Date | null; compacting: boolean } | null;
  /** The latest turn, also if it waits or has ended. */
  latest: Omit<Run, "steps"> | null;
};

/** A reply's key names the step or the run that it came of. */
const runIn = ({ key }: Message): string => /^(?:step|run|stopped):([^-]+)/.exec(key)?.[1] ?? "";

async function messageItems(scope: Scope, user: Actor, rows: Message[], runs: Run[]): Promise<MessageItem[]> {
  const runIds = new Set(runs.map(({ id }) => id));
  const ids = (key: "id" | "threadId" | "needId" | "replyToId"): string[] => [
    ...new Set(rows.flatMap((row) => row[key] ?? [])),
  ];
  const userId = user.id;
  const quoted = await scope.db.message.findMany({
    where: { userId, id: { in: ids("replyToId") } },
    select: { id: true, text: true },
  });
  const needs = await scope.db.need.findMany({ where: { userId, id: { in: ids("needId") } } });
  const linked = [{ originMessageId: { in: ids("id") } }, { threadId: { in: ids("threadId") } }];
  const taskRows = await scope.db.task.findMany({ where: { userId, OR: linked }, orderBy: { number: "asc" } });
  const tasks = await tasksOf(scope, userId, taskRows);
  const ruleIds = rows.flatMap(({ subject }) => ruleIdOf(subject) ?? []);
  const rules = await scope.db.rule.findMany({ where: { userId, id: { in: ruleIds } }, select: { id: true } });
  const itemIds = rows.flatMap(({ subject }) => itemIdOf(subject) ?? []);
  const where = { userId, id: { in: itemIds } };
  const items = itemIds.length > 0 ? await scope.db.item.findMany({ where, select: { id: true } }) : [];
  return rows.map((row) => {
    const { id, text, createdAt } = row;
    const quote = row.class === INBOUND && quoted.find((message) => message.id === row.replyToId);
    const need = needs.find((candidate) => candidate.id === row.needId);
    return {
      type: "message",
      id,
      mine: row.class === INBOUND,
      screening: Screening.nullable().parse(row.screening),
      class: row.class,
      text,
      files: filesOf(row),
      quote: quote ? { id: quote.id, text: clip(oneLine(quote.text), 200) } : null,
      started: tasks.filter((_, index) => taskRows[index]?.originMessageId === id),
      task: tasks.find((_, index) => taskRows[index]?.threadId === row.threadId) ?? null,
      ruleId: rules.find((rule) => rule.id === ruleIdOf(row.subject))?.id ?? null,
      planDay: row.subject?.startsWith(PLAN_SUBJECT) ? row.subject.slice(PLAN_SUBJECT.length) : null,
      itemId: items.find((item) => item.id === itemIdOf(row.subject))?.id ?? null,
      runId: runIds.has(runIn(row)) ? runIn(row) : null,
      need: need ? needOf(scope, user, need) : null,
      createdAt,
    };
  });
}

/** A run's words and tool calls. Words with no call after them became the reply, or were not sent. */
function stepItems({ steps }: Run): TimelineItem[] {
  return steps.flatMap((step, index): TimelineItem[] => {
    const { id, kind, output, createdAt } = step;
    if (kind === "tool" || step.compacted) return [{ type: "steps", id, steps: [step], createdAt }];
    return kind === "model" && output && steps[index + 1]?.kind === "tool"
      ? [{ type: "words", id, text: output, createdAt }]
      : [];
  });
}

const areCalls = (item?: TimelineItem): item is Extract<TimelineItem, { type: "steps" }> =>
  item?.type === "steps" && item.steps[0]?.kind === "tool";

function inOrder(items: TimelineItem[]): TimelineItem[] {
  const rank = (item: TimelineItem): number => (item.type !== "message" ? 1 : item.mine ? 0 : 2);
  const ordered: TimelineItem[] = [];
  for (const item of items.toSorted((a, b) => a.createdAt.getTime() - b.createdAt.getTime() || rank(a) - rank(b))) {
    const last = ordered.at(-1);
    if (areCalls(item) && areCalls(last)) last.steps.push(...item.steps);
    else ordered.push(item);
  }
  return ordered;
}

const Extent = z.object({ count: z.coerce.number().int().min(1).default(40), reach: z.string().max(100).optional() });
type Extent = z.infer<typeof Extent>;

async function originOf(
  scope: Scope,
  user: Actor,
  { id, userId, branchedAtId }: Conversation,
): Promise<Timeline["origin"]> {
  if (!branchedAtId) return null;
  const where = { id: branchedAtId, userId, conversationId: { not: id } };
  const found = await scope.db.message.findFirst({
    where,
    select: { conversation: { include: { channel: { select: { kind: true } } } } },
  });
  if (!found) return null;
  const from = found.conversation;
  const title = isOnWeb(from) ? from.title : adapterOf(scope, from.channel.kind).name[user.locale];
  return { messageId: branchedAtId, title };
}

const UNUSED: Omit<Timeline, "agent"> = {
  ...{ named: null, conversationId: null, sideId: null, sideOfId: null, origin: null, unreadId: null },
  ...{ items: [], hasMore: false, olderId: null, turn: null, latest: null },
};

/** Its last `count` messages, or more if that is needed to include `reach`. */
async function timelineOf(
  scope: Scope,
  user: Actor,
  { id, name }: Timeline["agent"],
  conversation: Conversation | null,
  { count, reach }: Extent,
): Promise<Timeline> {
  if (!conversation) return { ...UNUSED, agent: { id, name } };

  const conversationId = conversation.id;
  const target = reach ? await scope.db.message.findFirst({ where: { id: reach, conversationId } }) : null;
  const since = target ? await scope.db.message.count({ where: { conversationId, seq: { gte: target.seq } } }) : 0;
  const wanted = Math.min(Math.max(count, since + 2), MOST_MESSAGES);
  // Runs come first: a turn that ends in between then shows its reply and a spinner, rather than neither.
  const runs = await runsOf(scope, user, conversationId, wanted);
  const rows = await recentMessages(scope, conversation, wanted + 1);
  const messages = await messageItems(scope, user, rows.slice(-wanted), runs);
  const from = messages[0]?.createdAt ?? scope.clock.now();
  const open = runs.find(({ state }) => state === "queued" || state === "running");
  const [latest = null] = runs.slice(-1).map(({ steps: _, ...run }) => run);
  const last = rows.at(-1);
  return {
    agent: { id, name },
    named: isNamed(conversation) ? { id: conversationId, name: conversation.title } : null,
    conversationId,
    sideId: (await sideOf(scope, conversationId))?.id ?? null,
    sideOfId: conversation.sideOfId,
    origin: await originOf(scope, user, conversation),
    unreadId: last && last.class !== INBOUND && last.seq > conversation.shownSeq ? last.id : null,
    items: inOrder([...messages, ...runs.flatMap(stepItems).filter(({ createdAt }) => createdAt >= from)]),
    hasMore: rows.length > wanted && wanted < MOST_MESSAGES,
    olderId: rows.length > MOST_MESSAGES ? (rows[0]?.id ?? null) : null,
    turn: open ? { conversationId, runId: open.id, retryAt: open.retryAt, compacting: open.compacting } : null,
    latest,
  };
}

/** A web conversation with an agent: the named one that has this id or holds `reach`, or else the default one. */
export const getTimeline: Procedure<Extent & { agentId: string; conversationId?: string }, Timeline> = procedure(
  Extent.extend({ agentId: z.string().max(100), conversationId: z.string().max(100).optional() }),
  async (ctx, user, { agentId, conversationId, ...extent }) => {
    const agent = await requireAgent(ctx, user.id, agentId);
    const holding = extent.reach && { messages: { some: { id: extent.reach } } };
    const which = conversationId ? { id: conversationId } : holding;
    const other = which && (await ctx.db.conversation.findFirst({ where: { ...which, userId: user.id, agentId } }));
    const conversation =
      other && isNamed(other) && !other.closed ? other : await findWebConversation(ctx, user.id, agentId);
    return timelineOf(ctx, user, agent, conversation, extent);
  },
);

export const getConversationTimeline: Procedure<Extent & { id: string }, Timeline> = procedure(
  Extent.extend({ id: z.string().max(100) }),
  async (ctx, user, { id, ...extent }) => {
    const conversation = await requireConversation(ctx, user.id, id);
    return timelineOf(ctx, user, await requireAgent(ctx, user.id, conversation.agentId), conversation, extent);
  },
);
