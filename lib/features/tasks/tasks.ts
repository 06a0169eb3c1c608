import { z } from "zod";
import { settingsOf } from "@/lib/core/accounts/settings";
import { lockUser } from "@/lib/core/accounts/users";
import { modelsOf, requireAgent } from "@/lib/core/agents/agents";
import { type Level, narrower } from "@/lib/core/agents/level";
import type { ModelSet } from "@/lib/core/agents/model-choice";
import { stopWaitingFor } from "@/lib/core/conversations/screening";
import { openNeeds, withdraw } from "@/lib/core/needs/needs";
import { setBudget, toMicros } from "@/lib/core/runs/budgets";
import { Fault, isProviderFault } from "@/lib/core/runs/fault";
import { stopRun } from "@/lib/core/runs/lifecycle";
import { localTime, note } from "@/lib/core/runs/markup";
import { createThread, tell } from "@/lib/core/runs/threads";
import type { Input } from "@/lib/core/runs/transcript";
import type { InUse } from "@/lib/core/runs/using";
import { modelsIn, projectOfWork } from "@/lib/features/projects/work";
import type { Scope, Tx } from "@/lib/platform/ctx";
import type { Prisma, Task as TaskRow } from "@/lib/platform/db/generated/client";
import { Refusal } from "@/lib/platform/errors";
import type { FileRef } from "@/lib/platform/files/types";
import { newId } from "@/lib/platform/ids";
import type { Actor } from "@/lib/platform/operation";
import { clip, oneLine } from "@/lib/platform/text";
import { type Brief, briefText, RETRY } from "./prompts";
import { budgetOf, nameOf, TASK, threadOf } from "./row";
import { TEXTS } from "./texts";
import { TO_ALL, tellLead, wasCut } from "./workers/handover";
import { againText, toAllText } from "./workers/prompts";
import { holdTeam, isOpen, type Team, type Worker } from "./workers/team";

export { budgetOf, nameOf, TASK, threadOf };

const MOST_OPEN = 10;
const TITLE_LENGTH = 80;

export const TaskNumber: z.ZodType<number> = z.coerce.number().int().min(1).max(1_000_000_000);
export const Title: z.ZodType<string> = z.string().trim().min(1).max(1_000);

export async function requireTask(
  scope: Scope,
  userId: string,
  where: { id: string } | { number: number },
): Promise<TaskRow> {
  const task = await scope.db.task.findFirst({ where: { ...where, userId } });
  if (task) return task;
  const which = "number" in where ? ` #${where.number}` : " with that id";
  throw new Refusal("not_found", `There is no task${which}.`, `没有找到任务${"number" in where ? which : ""}。`);
}

/** Refuses to open one task too many. A task that is open already needs no room, and workers and unattended ones take none. */
async function makeRoom(tx: Tx, userId: string, agentId: string, threadId?: string): Promise<void> {
  await lockUser(tx, userId);
  const open = await tx.db.run.findMany({
    where: {
      userId,
      agentId,
      kind: TASK,
      state: { in: ["queued", "running", "waiting"] },
      thread: { task: { unattended: false, parentId: null } },
    },
    select: { threadId: true },
  });
  if (open.length < MOST_OPEN || open.some((run) => run.threadId === threadId)) return;
  throw new Refusal(
    "conflict",
    `This agent has ${MOST_OPEN} open tasks, which is the limit. Let one finish, or stop one.`,
    `这个助手已有 ${MOST_OPEN} 个未结束的任务，达到上限了。请等其中一个完成，或先停止一个。`,
  );
}

export function slugOf(title: string): string {
  const slug = [
    ...title
      .normalize("NFKC")
      .toLowerCase()
      .replace(/[^\p{L}\p{N}]+/gu, "-"),
  ]
    .slice(0, 24)
    .join("");
  return slug.replace(/^-|-$/g, "") || "task";
}

/** Makes a task's row and its thread, under the user's lock. */
export async function insertTask(
  tx: Tx,
  fields: Omit<Prisma.TaskCreateManyInput, "id" | "number" | "threadId" | "folder" | "createdAt">,
  folderOf: (task: Pick<TaskRow, "id" | "number" | "title">) => string,
): Promise<TaskRow> {
  const { userId, agentId } = fields;
  const { _max } = await tx.db.task.aggregate({ where: { userId }, _max: { number: true } });
  const made = { id: newId(), number: (_max.number ?? 0) + 1, title: clip(oneLine(fields.title), TITLE_LENGTH) };
  const { id: threadId } = await createThread(tx, { userId, agentId, kind: TASK, subject: made.id });
  return tx.db.task.create({
    data: { ...fields, ...made, threadId, folder: folderOf(made), createdAt: tx.clock.now() },
  });
}

type Opening = {
  key: string;
  agentId: string;
  conversationId: string;
  title: string;
  goal: string;
  budgetUsd?: number;
  /** That of the run which starts it. */
  level?: Level;
  /** Those of the run which starts it. Otherwise its project's, or its agent's. */
  models?: ModelSet;
  /** That of the run or rule which starts it. Otherwise its conversation's. */
  projectId?: string | null;
  using?: InUse[];
  originMessageId?: string;
  brief?: Brief;
  files?: FileRef[];
  /** A sponsor starts it, and bounds how many it has open. */
  unattended?: boolean;
  /** Its goal or brief may hold text from outside. */
  untrusted?: boolean;
  /** The outside agent that wrote its goal. */
  caller?: string | null;
};

export async function openTask(tx: Tx, user: Actor, opening: Opening): Promise<TaskRow> {
  const {
    key,
    agentId,
    conversationId,
    goal,
    originMessageId,
    files,
    unattended,
    brief = { words: [], recent: [] },
  } = opening;
  const { caller } = opening;
  const agent = await requireAgent(tx, user.id, agentId);
  await (unattended ? lockUser(tx, user.id) : makeRoom(tx, user.id, agentId));
  const project = await projectOfWork(tx, { userId: user.id, conversationId, projectId: opening.projectId });
  const pinned = {
    projectId: project?.id,
    using: opening.using,
    level: narrower(narrower(agent.level, project?.level ?? agent.level), opening.level ?? agent.level),
    models: opening.models ?? modelsIn(project, await modelsOf(tx, user.id, agent)) ?? {},
  };
  const place = { userId: user.id, agentId, conversationId, originMessageId };
  const task = await insertTask(
    tx,
    { key, title: opening.title, goal, unattended, caller, ...place, ...pinned },
    ({ id, title }) => `tasks/${slugOf(title)}-${id}`,
  );
  await setBudget(
    tx,
    user.id,
    budgetOf(task.id),
    toMicros(opening.budgetUsd ?? (await settingsOf(tx, user.id)).taskBudgetUsd),
  );
  await tell(
    tx,
    threadOf(task),
    "goal",
    {
      text: briefText(user, task.createdAt, goal, { ...brief, caller }),
      files,
      untrusted: caller ? true : opening.untrusted,
    },
    "new",
  );
  return task;
}

/** What failed a run, and when it ended. `alone` is for an unattended task, which a later one may have replaced by the time of a retry. */
export const Failure = z.object({ fault: Fault, at: z.number(), alone: z.boolean().optional() });

/** The provider that fails other tasks alike, if this failure is one of those. */
export function sharedProvider({ fault, alone }: Omit<z.infer<typeof Failure>, "at">): string | undefined {
  return !alone && isProviderFault(fault) ? fault.provider?.id : undefined;
}

/** For a fault of a provider, the tasks that it has left failed since. Null for a task's own fault. */
export async function failedAlike(
  scope: Scope,
  userId: string,
  { at, ...failure }: z.infer<typeof Failure>,
): Promise<TaskRow[] | null> {
  const providerId = sharedProvider(failure);
  if (!providerId) return null;
  const where = {
    userId,
    kind: TASK,
    endedAt: { gte: new Date(at) },
    fault: { path: ["provider", "id"], equals: providerId },
    thread: { task: { unattended: false, parentId: null } },
  };
  const thread = { select: { task: true, runs: { orderBy: { seq: "desc" }, take: 1, select: { id: true } } } } as const;
  const runs = await scope.db.run.findMany({
    where,
    select: { id: true, fault: true, thread },
    orderBy: { seq: "asc" },
  });
  const latest = runs.filter(
    ({ id, fault, thread }) => thread.runs[0]?.id === id && isProviderFault(Fault.parse(fault)),
  );
  return latest.flatMap(({ thread }) => thread.task ?? []);
}

/** Withdraws the task's failure, and a provider's once no task is left failed by it. */
export async function withdrawFailures(tx: Tx, user: Actor, task: TaskRow): Promise<void> {
  for (const { id, subject, payload } of await openNeeds(tx, user.id, { kind: "failure" })) {
    const shared = await failedAlike(tx, user.id, Failure.parse(payload));
    const over = shared ? shared.length === 0 : subject === task.threadId;
    if (over) await withdraw(tx, user.id, { id }, TEXTS[user.locale].withdrawn.resumed);
  }
}

/** Locks its team's jobs before its user, as their own steps do. */
export async function reopen(tx: Tx, task: TaskRow): Promise<Team> {
  const team = await holdTeam(tx, task);
  const { unattended, userId, agentId, threadId } = team.lead;
  if (!unattended) await makeRoom(tx, userId, agentId, threadId);
  return team;
}

/** Sends the person's words into a task, whatever its state. `about` says what they refer to, with quotes marked. */
export async function followUp(
  tx: Tx,
  user: Actor,
  task: TaskRow,
  key: string,
  input: Input,
  about = "",
): Promise<void> {
  const { lead, workers } = await reopen(tx, task);
  const thread = threadOf(task);
  const { text, files, untrusted, messageId } = input;
  if (task.parentId)
    await tellLead(tx, lead, `${task.id}:${key}`, { text: againText(task, text), untrusted, messageId });
  // A parent reads nothing until its workers have ended, and by then a correction would be too late for them.
  for (const worker of task.parentId ? [] : workers.filter(isOpen))
    await tell(tx, threadOf(worker), TO_ALL + key, { text: toAllText(text), files, untrusted }, "quiet");
  const context = note(`Now: ${localTime(tx.clock.now(), user.timezone)}. The person writes. ${about}`.trim());
  await tell(tx, thread, `${key}:about`, { text: context }, "quiet");
  await tell(tx, thread, key, { ...input, person: true }, "person");
  // The model reads their words and may ask again. A question with a default stays open.
  for (const { id, payload } of await openNeeds(tx, user.id, { subject: task.threadId, kind: "question" })) {
    if (isBlocking(payload)) await withdraw(tx, user.id, { id }, TEXTS[user.locale].withdrawn.wrote);
  }
  await withdrawFailures(tx, user, lead);
}

/** From now on its team reports where the person has just written to it. */
export async function reportTo(tx: Tx, task: TaskRow, conversationId: string): Promise<void> {
  const id = task.parentId ?? task.id;
  if (task.conversationId !== conversationId)
    await tx.db.task.updateMany({ where: { OR: [{ id }, { parentId: id }] }, data: { conversationId } });
}

export function isBlocking(questionPayload: unknown): boolean {
  return z.object({ default: z.string().nullable() }).parse(questionPayload).default === null;
}

/** Whether what ended the lead ended this worker too: a stop, or a model that could not be used. */
async function sharesFate(scope: Scope, lead: TaskRow, worker: Worker): Promise<boolean> {
  const fault = Fault.safeParse(worker.run.fault).data;
  return fault ? fault.provider !== undefined || fault.code === "no_model" : wasCut(scope, lead, worker);
}

export async function retry(tx: Tx, user: Actor, task: TaskRow): Promise<void> {
  const { lead, workers } = await reopen(tx, task);
  const last = await tx.db.run.findFirstOrThrow({ where: { threadId: task.threadId }, orderBy: { seq: "desc" } });
  if (last.outcome !== "failed" && last.outcome !== "stopped") {
    throw new Refusal("conflict", "Only a failed or stopped task can be retried.", "只有失败或已停止的任务才能重试。");
  }
  const key = `retry:${last.id}`;
  if (task.parentId) await tellLead(tx, lead, key, { text: againText(task) });
  await tell(tx, threadOf(task), key, { text: RETRY }, "person");
  for (const worker of task.parentId ? [] : workers)
    if (await sharesFate(tx, lead, worker)) await retry(tx, user, worker);
  await withdrawFailures(tx, user, lead);
}

/** Its end stops its workers too. False if it was not open. */
export async function stop(tx: Tx, user: Actor, task: TaskRow): Promise<boolean> {
  await stopWaitingFor(tx, user.id, task.threadId);
  await holdTeam(tx, task);
  return stopRun(tx, user, threadOf(task));
}
