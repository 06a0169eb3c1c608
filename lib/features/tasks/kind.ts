import { z } from "zod";
import { settingsOf } from "@/lib/core/accounts/settings";
import { lockUser } from "@/lib/core/accounts/users";
import { type Agent, modelsOf, requireAgent } from "@/lib/core/agents/agents";
import { LEVELS, narrower } from "@/lib/core/agents/level";
import { ModelSet } from "@/lib/core/agents/model-choice";
import { ask, openNeeds, withdraw } from "@/lib/core/needs/needs";
import { readBudgets } from "@/lib/core/runs/budgets";
import { Fault } from "@/lib/core/runs/fault";
import { stopRun } from "@/lib/core/runs/lifecycle";
import { lastServed } from "@/lib/core/runs/meter";
import { Inherited, pendingOf, type RunKind } from "@/lib/core/runs/run";
import { hasUnread, tell, threadOfRun } from "@/lib/core/runs/threads";
import { modelsIn, modelsOfTurn, projectOfWork } from "@/lib/features/projects/work";
import type { Tx } from "@/lib/platform/ctx";
import type { Task as TaskRow } from "@/lib/platform/db/generated/client";
import { clip } from "@/lib/platform/text";
import { about, budgetNeed, failureNeed, questionNeed } from "./needs";
import { NUDGE, taskPrompt } from "./prompts";
import { admitted } from "./slots";
import { sponsorPins, sponsorPrepares } from "./sponsor";
import { budgetOf, nameOf, requireTask, sharedProvider, TASK, threadOf } from "./tasks";
import { TEXTS } from "./texts";
import { awaitsWorkers, handOver } from "./workers/handover";
import { workerPrompt } from "./workers/prompts";
import { isOpen, leadOf, workersOf } from "./workers/team";

export const TASK_TIME_LIMIT_MS = 4 * 3_600_000;
const LAST_WORDS_LENGTH = 1_500;

/** A task keeps its models, unless they are what it last failed on: then it takes those that it would be given now. */
async function modelsFor(tx: Tx, task: TaskRow, agent: Agent): Promise<ModelSet | null> {
  const kept = ModelSet.safeParse(task.models).data;
  const last = await tx.db.run.findFirst({
    where: { threadId: task.threadId, state: "ended" },
    orderBy: { seq: "desc" },
  });
  const fault = last?.fault ? Fault.parse(last.fault) : null;
  if (kept && !fault?.provider && fault?.code !== "no_model") return kept;
  const usual = await modelsOf(tx, task.userId, agent);
  const fromTurn = (await leadOf(tx, task)).key.startsWith("step:");
  const models = fromTurn ? await modelsOfTurn(tx, task, usual) : modelsIn(await projectOfWork(tx, task), usual);
  if (models) await tx.db.task.update({ where: { id: task.id }, data: { models } });
  return models;
}

/** A bad key or an empty balance fails every task alike, and is told once until the provider has worked again. */
async function alreadyTold(tx: Tx, userId: string, subject: string, providerId: string): Promise<boolean> {
  await lockUser(tx, userId);
  const told = (await openNeeds(tx, userId, { subject })).at(-1);
  const served = told && (await lastServed(tx, providerId));
  return told !== undefined && !(served && served.createdAt > told.createdAt);
}

/** For a run that must end with `task_report`. */
export const insistOnReport: RunKind["idle"] = async (tx, _user, run, { text }) => {
  const pending = await pendingOf(tx, run);
  if (pending) return pending.waits ? "wait" : "continue";
  // Work since the last nudge earns another, or a model that narrates would lose every long run.
  const worked = await tx.db.step.count({ where: { runId: run.id, kind: "tool", state: "ok" } });
  if (await tell(tx, threadOfRun(run), `nudge:${run.id}:${worked}`, { text: NUDGE }, "quiet")) return "continue";
  const spoken = { runId: run.id, kind: "model", state: "ok", result: { not: "" } };
  const words = text || (await tx.db.step.findFirst({ where: spoken, orderBy: { seq: "desc" } }))?.result;
  return { outcome: "failed", fault: { code: "no_reply", detail: clip(words ?? "", LAST_WORDS_LENGTH) } };
};

export const taskKind: RunKind = {
  name: TASK,
  foreground: false,
  keepsFirstInput: true,

  async admit(scope, userId, runs) {
    const agents = await scope.db.agent.findMany({ where: { userId }, select: { id: true, maxRunningTasks: true } });
    const perAgent = new Map(agents.map(({ id, maxRunningTasks }) => [id, maxRunningTasks]));
    const workers = await scope.db.$queryRaw<{ threadId: string; parent: string }[]>`
      SELECT r."threadId", p."threadId" AS "parent"
      FROM "Run" r JOIN "Task" t ON t."threadId" = r."threadId" JOIN "Task" p ON p."id" = t."parentId"
      WHERE r."userId" = ${userId} AND r."state" IN ('queued', 'running', 'waiting')`;
    const parents = new Map(workers.map(({ threadId, parent }) => [threadId, parent]));
    return admitted(runs, { perAgent, perUser: (await settingsOf(scope, userId)).maxRunningTasks }, parents);
  },

  async pin(tx, user, run) {
    const task = await requireTask(tx, user.id, { id: run.subject });
    const agent = await requireAgent(tx, user.id, task.agentId);
    const models = await modelsFor(tx, task, agent);
    if (!models) return null;
    const { folder, conversationId } = task;
    const lead = await leadOf(tx, task);
    const { holder, ruleId, prepare = false } = (await sponsorPins(tx, lead)) ?? {};
    const level = narrower(z.enum(LEVELS).parse(task.level), agent.level);
    return {
      models,
      level,
      folder,
      conversationId,
      project: task.projectId ?? undefined,
      budgets: [budgetOf(lead.id)],
      timeLimitMs: TASK_TIME_LIMIT_MS,
      system: task.parentId ? workerPrompt(agent, level) : taskPrompt(agent),
      inherited: task.parentId ? { ...Inherited.parse(task.inherited), folder: lead.folder } : undefined,
      unattended: task.unattended ? "acting" : undefined,
      // A rule's task writes only where the person granted that rule.
      outsider: lead.caller !== null && !holder,
      holder,
      prepare,
      about: { title: nameOf(task), taskId: task.id, ruleId },
    };
  },

  async prepare(preparing) {
    const { ctx, user, run } = preparing;
    return sponsorPrepares(preparing, await requireTask(ctx, user.id, { id: run.subject }));
  },

  async ready(tx, run, news) {
    // Whatever opens a worker tells its parent, so only news can mean that it must wait.
    if (!run.pins.inherited) return !(news && (await awaitsWorkers(tx, run)));
    // Workers begin their calls one at a time, or two could each take the last of the budget.
    await tx.db.$executeRaw`
      SELECT FROM "Task" WHERE "id" = (SELECT "parentId" FROM "Task" WHERE "id" = ${run.subject}) FOR NO KEY UPDATE`;
    return true;
  },

  idle: insistOnReport,

  async exhausted(tx, user, run) {
    const { pins } = run;
    const lead = await leadOf(tx, await requireTask(tx, user.id, { id: run.subject }));
    const { threadId } = lead;
    const earlier = await tx.db.need.findMany({
      where: { userId: user.id, subject: threadId, kind: budgetNeed.name },
      select: { state: true },
    });
    const [budget] = await readBudgets(tx, user.id, pins.budgets);
    if (budget && !earlier.some(({ state }) => state === "open")) {
      const payload = { ...about(lead), spent: budget.spent, unpriced: budget.unpriced };
      const asking = {
        subject: threadId,
        conversationId: pins.conversationId,
        payload,
        push: { threadId },
        awaited: true,
      };
      await ask(tx, user, budgetNeed, `budget:${threadId}:${earlier.length}`, asking);
    }
    return "wait";
  },

  async ended(tx, user, run, ending) {
    const { threadId } = run;
    const reason = TEXTS[user.locale].withdrawn[ending.outcome === "stopped" ? "stopped" : "ended"];
    for (const { name } of [questionNeed, budgetNeed])
      await withdraw(tx, user.id, { subject: threadId, kind: name }, reason);
    // With unread words from the person it starts again at once, so there is nothing for them to handle.
    if (ending.outcome === "failed" && (await hasUnread(tx, threadId))) return;
    const task = await requireTask(tx, user.id, { id: run.subject });
    if (task.parentId) return handOver(tx, task, run, ending);
    if (ending.outcome !== "done")
      for (const worker of (await workersOf(tx, task)).filter(isOpen)) await stopRun(tx, user, threadOf(worker));
    for (const sponsor of task.unattended ? tx.seams.sponsors : [])
      if (await sponsor.ended(tx, user, task, ending)) return;
    if (ending.outcome !== "failed") return;

    const { fault } = ending;
    const alone = task.unattended;
    const providerId = sharedProvider({ fault, alone });
    const subject = providerId ? `provider:${providerId}:${fault.code}` : threadId;
    if (providerId && (await alreadyTold(tx, user.id, subject, providerId))) return;
    const { endedAt } = await tx.db.run.findUniqueOrThrow({ where: { id: run.id } });
    const asking = {
      subject,
      conversationId: task.conversationId,
      payload: { ...about(task), fault, alone, at: endedAt?.getTime() ?? 0 },
      push: { threadId },
      awaited: !task.unattended,
    };
    await ask(tx, user, failureNeed, `failure:${run.id}`, asking);
  },
};
