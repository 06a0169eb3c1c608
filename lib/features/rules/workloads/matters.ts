// A workload's tasks, by the matter that each is about.
import { withdraw } from "@/lib/core/needs/needs";
import { readBudgets, setBudget, toUsd } from "@/lib/core/runs/budgets";
import { loadTools, tell, wakeThread } from "@/lib/core/runs/threads";
import { failureNeed } from "@/lib/features/tasks/needs";
import { budgetOf, threadOf } from "@/lib/features/tasks/row";
import { openTask, stop } from "@/lib/features/tasks/tasks";
import type { Scope, Tx } from "@/lib/platform/ctx";
import type { Firing, Run, Task } from "@/lib/platform/db/generated/client";
import type { Actor } from "@/lib/platform/operation";
import { clip } from "@/lib/platform/text";
import { keyOf, type StoredRule, titleOf } from "../rule";
import { TEXTS as RULE_TEXTS } from "../texts";
import type { Facts } from "./decide";
import type { Origin, StoredWorkload } from "./listen";
import { laterEvent, type Told, workloadOrigin } from "./prompts";

/** Events that a task may have waiting, so that a flood cannot fill its context. */
const MOST_UNREAD = 20;
const TITLE_LENGTH = 50;

export type Matter = { task: Task; state: NonNullable<Facts["task"]> };

function stateOf(last: Pick<Run, "state" | "outcome"> | undefined): Matter["state"] {
  if (last?.state !== "ended") return "live";
  return last.outcome === "stopped" ? "stopped" : "ended";
}

const OPEN = { thread: { runs: { some: { endedAt: null } } } } as const;

/** Each one's latest task, of those that the source's present settings authorised. No event continues an earlier one. */
export async function mattersOf(
  scope: Scope,
  { id: ruleId, userId }: StoredRule,
  { row }: Origin,
  names: (string | null)[],
): Promise<Map<string, Matter>> {
  const matter = { in: [...new Set(names.flatMap((name) => name ?? []))] };
  if (matter.in.length === 0) return new Map();
  const AND = [{ event: { path: ["sourceId"], equals: row.id } }, { event: { path: ["epoch"], equals: row.epoch } }];
  const firings = await scope.db.firing.findMany({
    where: { ruleId, userId, matter, decision: "started", taskId: { not: null }, AND },
    select: { matter: true, taskId: true },
  });
  const tasks = await scope.db.task.findMany({
    where: { userId, id: { in: firings.flatMap(({ taskId }) => taskId ?? []) } },
    include: {
      thread: { select: { runs: { orderBy: { seq: "desc" }, take: 1, select: { state: true, outcome: true } } } },
    },
    orderBy: { number: "asc" },
  });
  const matterOf = new Map(firings.map(({ taskId, matter }) => [taskId, matter ?? ""]));
  return new Map(
    tasks.map(({ thread, ...task }) => [matterOf.get(task.id) ?? "", { task, state: stateOf(thread.runs[0]) }]),
  );
}

/** Oldest first. Also those that the person has set going again, which no firing waits for. */
export async function openTasks(scope: Scope, { id: ruleId, userId }: StoredRule, matter?: string): Promise<Task[]> {
  const open = await scope.db.task.findMany({
    where: { userId, unattended: true, ...OPEN },
    orderBy: { number: "asc" },
  });
  if (open.length === 0) return [];
  const where = { ruleId, userId, matter, decision: "started", taskId: { in: open.map(({ id }) => id) } };
  const own = new Set(
    (await scope.db.firing.findMany({ where, select: { taskId: true } })).map(({ taskId }) => taskId),
  );
  return open.filter(({ id }) => own.has(id));
}

/** Gives those that it stopped. */
export async function stopTasks(tx: Tx, user: Actor, rule: StoredRule, matter?: string): Promise<Task[]> {
  const stopped: Task[] = [];
  for (const task of await openTasks(tx, rule, matter)) if (await stop(tx, user, task)) stopped.push(task);
  return stopped;
}

/** A task's own number goes before its title, so an event's number moves to the end. */
function taskTitle({ origin: { kind, config }, event: { title } }: Told): string {
  const [, number, rest] = /^(#\d+) (.+)/.exec(title) ?? [];
  return rest ? `${clip(rest, TITLE_LENGTH)} (${kind.describe(config)}${number})` : title;
}

export async function startFor(
  tx: Tx,
  user: Actor,
  rule: StoredWorkload,
  firing: Firing,
  told: Told,
  budget: number,
): Promise<Task> {
  // A source's guide has the name of its kind.
  const guide = tx.seams.guides.find(({ name }) => name === told.origin.kind.name);
  const task = await openTask(tx, user, {
    key: keyOf(firing),
    agentId: rule.agentId,
    conversationId: rule.conversationId,
    projectId: rule.projectId,
    using: rule.using,
    title: taskTitle(told) || titleOf(rule),
    goal: rule.text,
    budgetUsd: toUsd(budget),
    level: "workspace",
    unattended: true,
    brief: { words: [], recent: [], origin: workloadOrigin(told, guide) },
    untrusted: true,
    files: rule.options.files,
  });
  if (guide?.loads) await loadTools(tx, task.threadId, guide.loads);
  return task;
}

const inputOf = (told: Told): { text: string; untrusted: true } => ({ text: laterEvent(told), untrusted: true });

/** Sets an ended task going again, with this much more to spend. */
export async function wakeFor(
  tx: Tx,
  user: Actor,
  task: Task,
  firing: Firing,
  told: Told,
  budget: number,
): Promise<void> {
  await tell(tx, threadOf(task), keyOf(firing), inputOf(told), "new");
  const [{ spent = 0 } = {}] = await readBudgets(tx, user.id, [budgetOf(task.id)]);
  await setBudget(tx, user.id, budgetOf(task.id), spent + budget);
  const failure = { subject: task.threadId, kind: failureNeed.name };
  await withdraw(tx, user.id, failure, RULE_TEXTS[user.locale].withdrawn.ranAgain);
}

/** False if it has too much unread. A task that waits, as for an answer or an approval, goes on waiting. */
export async function passTo(tx: Tx, task: Task, firing: Firing, told: Told, heeded: boolean): Promise<boolean> {
  const { threadId } = task;
  const unread = await tx.db.entry.count({ where: { threadId, seq: null } });
  // Updates must leave room for what an allowed person says.
  if (unread >= MOST_UNREAD * (heeded ? 2 : 1)) return false;
  if (heeded) await wakeThread(tx, threadOf(task));
  const working = heeded && (await tx.db.run.count({ where: { threadId, state: { in: ["queued", "running"] } } })) > 0;
  await tell(tx, threadOf(task), keyOf(firing), inputOf(told), working ? "new" : "quiet");
  return true;
}
