import { z } from "zod";
import { LEVELS, narrower } from "@/lib/core/agents/level";
import { ModelSet } from "@/lib/core/agents/model-choice";
import { stopRun } from "@/lib/core/runs/lifecycle";
import { permissionsNow } from "@/lib/core/runs/permissions";
import { StoredPins } from "@/lib/core/runs/run";
import { narrowed, type Permissions } from "@/lib/core/runs/verdict";
import { projectIdOf } from "@/lib/features/projects/work";
import type { Tx } from "@/lib/platform/ctx";
import type { Task as TaskRow } from "@/lib/platform/db/generated/client";
import { Refusal } from "@/lib/platform/errors";
import { newId } from "@/lib/platform/ids";
import { type Actor, ById, type Command, command } from "@/lib/platform/operation";
import { Addition, hearFor, type Written } from "../operations";
import { threadOf } from "../row";
import { sponsorPins } from "../sponsor";
import { followUp, reopen, reportTo, requireTask, retry, withdrawFailures } from "../tasks";
import { type Task, taskOf } from "../views";
import { NEWS, tellLead } from "./handover";
import { splitByPersonText } from "./prompts";
import { BY_PERSON, Part, partsOf, split } from "./split";
import { holdTeam, isOpen, isUnfinished, type Team } from "./team";

// Each takes the id of a parent, and gives that task back.

async function requireLead(tx: Tx, user: Actor, id: string): Promise<TaskRow> {
  const task = await requireTask(tx, user.id, { id });
  if (!task.parentId) return task;
  throw new Refusal("conflict", "That task is a worker, and a worker cannot have workers.", "子任务不能再拆分。");
}

const requireTeam = async (tx: Tx, user: Actor, id: string): Promise<Team> =>
  holdTeam(tx, await requireLead(tx, user, id));

/** What the lead's next tool call would have. */
async function permissionsOf(tx: Tx, lead: TaskRow): Promise<Permissions> {
  const { threadId, conversationId, unattended } = lead;
  const run = await tx.db.run.findFirst({ where: { threadId, endedAt: null } });
  if (run?.pins) {
    const pins = StoredPins.parse(run.pins);
    return narrowed(pins, await permissionsNow(tx, { ...lead, pins }));
  }
  const { holder } = (await sponsorPins(tx, lead)) ?? {};
  const project = (await projectIdOf(tx, lead)) ?? undefined;
  const level = z.enum(LEVELS).parse(lead.level);
  const pins = { holder, conversationId, project, level, unattended: unattended ? ("acting" as const) : undefined };
  const now = await permissionsNow(tx, { ...lead, pins });
  return { ...now, level: narrower(level, now.level) };
}

/** A task at work ends the step that it is in, and then waits for them. A repeated `key` makes none. */
export const splitTask: Command<ById & { workers: Part[]; key?: string }, Task> = command(
  z.object({ id: z.string().max(100), workers: partsOf(Part), key: z.string().min(1).max(100).optional() }),
  async (tx, user, { id, workers: parts, key: chosen = newId() }) => {
    const { lead } = await reopen(tx, await requireLead(tx, user, id));
    const key = `${BY_PERSON}${id}:${chosen}`;
    if ((await tx.db.entry.count({ where: { threadId: lead.threadId, key: NEWS + key } })) === 0) {
      const permissions = await permissionsOf(tx, lead);
      const models = ModelSet.safeParse(lead.models).data ?? {};
      const workers = await split(tx, user, lead, { key, parts, permissions, models, untrusted: false });
      await tellLead(tx, lead, key, { text: splitByPersonText(workers) });
      await withdrawFailures(tx, user, lead);
    }
    return taskOf(tx, lead);
  },
);

async function readersOf(tx: Tx, user: Actor, id: string): ReturnType<typeof requireTeam> {
  const { lead, workers } = await requireTeam(tx, user, id);
  const readers = workers.filter(({ run }) => run.outcome !== "stopped");
  if (readers.length === 0)
    throw new Refusal("conflict", "It has no worker that was not stopped.", "它没有可以补充的子任务：已停止的不算。");
  return { lead, workers: readers };
}

export async function passToWorkers(tx: Tx, user: Actor, id: string, written: Written): Promise<void> {
  const { lead, workers } = await readersOf(tx, user, id);
  for (const worker of workers) await followUp(tx, user, worker, written.key, written.input, written.about);
  await reportTo(tx, lead, written.conversationId);
}

/** Workers that are done or failed go on too. A repeated `key` sends nothing more. */
export const continueWorkers: Command<Addition, Task> = command(Addition, async (tx, user, addition) => {
  const { lead } = await readersOf(tx, user, addition.id);
  const heard = await hearFor(tx, user, lead, addition, true);
  if (heard) await passToWorkers(tx, user, lead.id, heard);
  return taskOf(tx, lead);
});

/** The task itself goes on, and reports what there is. */
export const stopWorkers: Command<ById, Task> = command(ById, async (tx, user, { id }) => {
  const { lead, workers } = await requireTeam(tx, user, id);
  for (const worker of workers.filter(isOpen)) await stopRun(tx, user, threadOf(worker));
  return taskOf(tx, lead);
});

export const retryWorkers: Command<ById, Task> = command(ById, async (tx, user, { id }) => {
  const { lead, workers } = await requireTeam(tx, user, id);
  const unfinished = workers.filter(isUnfinished);
  if (unfinished.length === 0)
    throw new Refusal("conflict", "None of its workers failed or was stopped.", "它没有失败或已停止的子任务。");
  for (const worker of unfinished) await retry(tx, user, worker);
  return taskOf(tx, lead);
});
