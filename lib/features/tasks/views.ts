import { z } from "zod";
import { actorOf } from "@/lib/core/accounts/users";
import { adapterOf } from "@/lib/core/conversations/channels";
import { isOnWeb } from "@/lib/core/conversations/conversations";
import { filesOf, INBOUND } from "@/lib/core/conversations/messages";
import { needKindOf } from "@/lib/core/needs/kind";
import { type Need, needOf, openNeeds } from "@/lib/core/needs/needs";
import { unreached } from "@/lib/core/outbox/undelivered";
import { readBudgets, toUsd } from "@/lib/core/runs/budgets";
import { aboutLimit } from "@/lib/core/runs/limit-texts";
import { type Run, RunFacts, runsOf } from "@/lib/core/runs/steps";
import { workIn } from "@/lib/features/projects/work";
import type { Scope } from "@/lib/platform/ctx";
import type { Need as NeedRow, Prisma, Run as RunRow, Task as TaskRow } from "@/lib/platform/db/generated/client";
import { lenient } from "@/lib/platform/files/lenient";
import { inside, workspaceOf } from "@/lib/platform/files/paths";
import type { FileRef } from "@/lib/platform/files/types";
import { ById, Paging, type Procedure, procedure } from "@/lib/platform/operation";
import { broughtTo } from "./brought";
import { budgetNeed, questionNeed } from "./needs";
import { type TaskStatus, taskStatus, teamStatus } from "./status";
import { budgetOf, isBlocking, requireTask, TaskNumber } from "./tasks";
import { resultOf } from "./workers/handover";
import { leadOf, OPEN } from "./workers/team";

type Brief = {
  id: string;
  number: number;
  title: string;
  status: TaskStatus;
  /** It has not ended, and can be stopped. */
  open: boolean;
};

export type Task = Brief & {
  agentId: string;
  progress: string | null;
  /** Why it is queued, when a limit's rest is kept for chat. */
  waiting: string | null;
  spentUsd: number;
  budgetUsd: number;
  /** Tokens of a model with no known price. `spentUsd` holds them at the user's rate, and is then no real cost. */
  unpricedTokens: number;
  createdAt: Date;
  endedAt: Date | null;
  /** The earliest that its folder goes. Null while it is open, and while nothing is due to go. */
  folderKeptUntil: Date | null;
  folderRemovedAt: Date | null;
  /** The task that it is a worker of. A worker's `spentUsd` is its own part, and its `budgetUsd` that task's. */
  parentId: string | null;
  readOnly: boolean;
  /** The outside agent that wrote its goal. */
  caller: string | null;
  /** Oldest first. */
  workers: Brief[];
};

export { OPEN };

/** A task or a worker, with its latest run. */
type Latest = Pick<TaskRow, "id" | "parentId" | "number" | "title" | "threadId"> &
  Pick<RunRow, "state" | "outcome" | "endedAt" | "blockedOn"> & { unfunded: boolean | null };

const limitOf = ({ state, blockedOn }: Latest): string | null => (state === "waiting" ? blockedOn : null);

function briefOf(scope: Scope, latest: Latest, needs: NeedRow[], waiting: Set<string>): Brief {
  const { id, number, title, threadId, state, unfunded, endedAt } = latest;
  const own = needs.filter(({ subject }) => subject === threadId);
  const asked = own.find(({ kind }) => kind === questionNeed.name);
  const status = taskStatus({
    ...RunFacts.parse(limitOf(latest) ? { ...latest, state: "queued" } : latest),
    question: asked ? (isBlocking(asked.payload) ? "blocking" : "defaulted") : null,
    // The need for a worker's budget is its parent's.
    needs: [
      ...own.map(({ kind }) => needKindOf(scope, kind).shownAs ?? kind),
      ...(state === "waiting" && unfunded ? [budgetNeed.name] : []),
    ],
    unreached: waiting.has(threadId),
  });
  return { id, number, title, status, open: endedAt === null };
}

type Spend = { threadId: string; spent: number; unpriced: number };

/** Each worker's part of what its parent's budget counts. */
async function spentBy({ db }: Scope, workers: TaskRow[]): Promise<Spend[]> {
  if (workers.length === 0) return [];
  return db.$queryRaw<Spend[]>`
    SELECT r."threadId", sum(s."charge")::float8 AS "spent",
      sum(CASE WHEN s."priced" THEN 0 ELSE s."inputTokens"::bigint + s."outputTokens" END)::float8 AS "unpriced"
    FROM "Run" r JOIN "Step" s ON s."runId" = r."id"
    WHERE r."threadId" = ANY(${workers.map(({ threadId }) => threadId)}) AND s."state" <> 'started' GROUP BY 1`;
}

/** Each row with its derived status and spend, in a few queries however many there are. */
export async function tasksOf(scope: Scope, userId: string, rows: TaskRow[]): Promise<Task[]> {
  if (rows.length === 0) return [];
  const ids = rows.map(({ id }) => id);
  const all = await scope.db.$queryRaw<Latest[]>`
    SELECT t."id", t."parentId", t."number", t."title", t."threadId", r.* FROM "Task" t, LATERAL (
      SELECT "state", "outcome", "endedAt", "blockedOn", ("tally"->>'unfunded')::boolean AS "unfunded" FROM "Run"
      WHERE "threadId" = t."threadId" ORDER BY "seq" DESC LIMIT 1) r
    WHERE t."userId" = ${userId} AND (t."id" = ANY(${ids}) OR t."parentId" = ANY(${ids})) ORDER BY t."number"`;
  const threadIds = all.map(({ threadId }) => threadId);
  const needs = await openNeeds(scope, userId, { subject: { in: threadIds } });
  const waiting = await unreached(scope, userId, threadIds);
  const budgetFor = ({ id, parentId }: TaskRow): string => budgetOf(parentId ?? id);
  const budgets = await readBudgets(scope, userId, rows.map(budgetFor));
  const parts = await spentBy(
    scope,
    rows.filter(({ parentId }) => parentId),
  );
  const locale = all.some(limitOf) ? (await actorOf(scope, userId)).locale : "en";
  return rows.map((row) => {
    const { id, agentId, parentId, progress, createdAt, folderUntil, folderRemovedAt } = row;
    const own = all.find((each) => each.id === id);
    if (!own) throw new Error(`task ${id} has no run`);
    const theirs = all.filter((each) => each.parentId === id);
    const brief = briefOf(scope, own, needs, waiting);
    const workers = theirs.map((each) => briefOf(scope, each, needs, waiting));
    const status = teamStatus([brief, ...workers.filter(({ open }) => open)].map((each) => each.status));
    const short = status === "queued" ? ([own, ...theirs].map(limitOf).find(Boolean) ?? null) : limitOf(own);
    const budget = budgets.find(({ subject }) => subject === budgetFor(row));
    const { spent = 0, unpriced = 0 } =
      (parentId ? parts.find((part) => part.threadId === row.threadId) : budget) ?? {};
    const money = { spentUsd: toUsd(spent), budgetUsd: toUsd(budget?.limit ?? 0), unpricedTokens: unpriced };
    const { endedAt } = own;
    return {
      ...{ ...brief, agentId, status, progress },
      ...{ waiting: aboutLimit(short, "waits", locale), ...money, createdAt, endedAt },
      ...{ folderKeptUntil: endedAt && folderUntil, folderRemovedAt },
      ...{ parentId, readOnly: row.level === "read-only", caller: row.caller, workers },
    };
  });
}

export async function taskOf(scope: Scope, row: TaskRow): Promise<Task> {
  const [task] = await tasksOf(scope, row.userId, [row]);
  if (!task) throw new Error(`task ${row.id} has no view`);
  return task;
}

/** Newest first. It leaves workers out, unless `where` names `parentId`. */
export async function findTasks(
  scope: Scope,
  userId: string,
  where: Prisma.TaskWhereInput,
  take: number,
  skip = 0,
): Promise<Task[]> {
  const rows = await scope.db.task.findMany({
    where: { parentId: null, ...where, userId },
    orderBy: { number: "desc" },
    take,
    skip,
  });
  return tasksOf(scope, userId, rows);
}

type Listing = Paging & {
  agentId?: string;
  state?: "open" | "ended";
  parentId?: string;
  projectId?: string;
  number?: number;
};

/** Workers are listed only by their parent or their number. */
export const listTasks: Procedure<Listing, Task[]> = procedure(
  Paging.extend({
    agentId: z.string().max(100).optional(),
    state: z.enum(["open", "ended"]).optional(),
    parentId: z.string().max(100).optional(),
    projectId: z.string().max(100).optional(),
    number: TaskNumber.optional(),
  }),
  (ctx, user, { agentId, state, parentId, projectId, number, limit, offset }) => {
    const which = { agentId, number, parentId: parentId ?? (number ? undefined : null) };
    return findTasks(
      ctx,
      user.id,
      { ...which, ...(projectId && workIn(projectId)), ...(state && (state === "open" ? OPEN : { NOT: OPEN })) },
      limit,
      offset,
    );
  },
);

export const getTask: Procedure<ById, Task> = procedure(ById, async (ctx, user, where) =>
  taskOf(ctx, await requireTask(ctx, user.id, where)),
);

export type TaskMessage = {
  id: string;
  mine: boolean;
  class: string;
  text: string;
  files: FileRef[];
  /** The need that it asks, open or closed. */
  need: Need | null;
  createdAt: Date;
};

export type TaskDetails = Task & {
  goal: string;
  /** The person's message that led to it, if it began in a chat. */
  origin: { messageId: string; text: string; chatApp: string | null } | null;
  parent: Pick<Task, "id" | "number" | "title"> | null;
  /** Its workers' too. */
  needs: Need[];
  /** What it said, and the person's replies, oldest first. A worker's last result is among them, although it was not sent. */
  messages: TaskMessage[];
  /** Paths are relative to the agent's workspace. The size includes stored tool output, which is not listed. */
  folder: { path: string; size: number; files: FileRef[] };
  runs: Run[];
  /** The earliest that its transcript and its steps' text go, and when they last did. */
  transcript: { keptUntil: Date | null; removedAt: Date | null };
};

function withResult(row: TaskRow, messages: TaskMessage[]): TaskMessage[] {
  const result = resultOf(row);
  if (!result) return messages;
  const { runId: id, text, files, at } = result;
  const said = { id, mine: false, class: "result", text, files, need: null, createdAt: new Date(at) };
  const next = messages.findIndex(({ createdAt }) => createdAt > said.createdAt);
  return messages.toSpliced(next < 0 ? messages.length : next, 0, said);
}

/** What Errand keeps for itself in a task's folder, or in a worker's there. */
const HIDDEN = /^(workers\/[^/]+\/)?\./;

export const getTaskDetails: Procedure<ById, TaskDetails> = procedure(ById, async (ctx, user, where) => {
  const row = await requireTask(ctx, user.id, where);
  const { id, goal, threadId, originMessageId } = row;
  const first = originMessageId
    ? await ctx.db.message.findFirst({
        where: { id: originMessageId, userId: user.id },
        include: { conversation: { include: { channel: true } } },
      })
    : null;
  const everywhere = await ctx.db.message.findMany({
    where: { userId: user.id, threadId, class: { not: "reply" } },
    orderBy: { seq: "asc" },
  });
  // One that went to the web instead has the key of the first.
  const said = [...new Map(everywhere.map((message) => [message.key, message])).values()];
  const asked = { id: { in: said.flatMap(({ needId }) => needId ?? []) } };
  const workers = await ctx.db.task.findMany({ where: { parentId: id }, select: { threadId: true } });
  const subject = { in: [row, ...workers].map((each) => each.threadId) };
  const rows = await ctx.db.need.findMany({
    where: { userId: user.id, OR: [asked, { subject, state: "open" }] },
    orderBy: { seq: "asc" },
  });
  const needs = rows.map((need) => needOf(ctx, user, need));
  const stored = await lenient(ctx.files).list(inside(workspaceOf(user.id, row.agentId), row.folder));
  const isBrought = await broughtTo(ctx, row);
  const files = stored
    .filter(({ path }) => !HIDDEN.test(path) && !isBrought(path))
    .map(({ path, size }) => ({ path: `${row.folder}/${path}`, size }));
  const task = await taskOf(ctx, row);
  const { keptUntil, prunedAt } = await ctx.db.thread.findUniqueOrThrow({ where: { id: threadId } });
  const lead = await leadOf(ctx, row);
  return {
    ...task,
    goal,
    parent: row.parentId ? { id: lead.id, number: lead.number, title: lead.title } : null,
    origin: first && {
      messageId: first.id,
      text: first.text,
      chatApp: isOnWeb(first.conversation) ? null : adapterOf(ctx, first.conversation.channel.kind).name[user.locale],
    },
    needs: needs.filter(({ state }) => state === "open"),
    messages: withResult(
      row,
      said.map((message) => {
        const { id, text, createdAt } = message;
        return {
          id,
          mine: message.class === INBOUND,
          class: message.class,
          text,
          files: filesOf(message),
          need: needs.find((need) => need.id === message.needId) ?? null,
          createdAt,
        };
      }),
    ),
    folder: { path: row.folder, size: stored.reduce((sum, { size }) => sum + size, 0), files },
    runs: await runsOf(ctx, user, id),
    transcript: { keptUntil: task.open ? null : keptUntil, removedAt: prunedAt },
  };
});
