import { settingsOf } from "@/lib/core/accounts/settings";
import { modelsOf, requireAgent } from "@/lib/core/agents/agents";
import { findUsable } from "@/lib/core/agents/loans";
import { type Budget, readBudgets, toMicros, toUsd } from "@/lib/core/runs/budgets";
import { meter } from "@/lib/core/runs/meter";
import { type ProvidedModel, providedBy } from "@/lib/core/runs/model";
import { findProjectOf, modelsIn } from "@/lib/features/projects/work";
import { budgetOf } from "@/lib/features/tasks/row";
import type { Scope } from "@/lib/platform/ctx";
import { DAY, dateText, instantsAt, startOfDay, wallAt } from "@/lib/platform/wall";
import { monthOf } from "../calendar";
import { runBudget, thisMonth } from "../money";
import type { Room } from "./decide";
import type { StoredWorkload } from "./listen";

export const triageSubjectOf = ({ id }: { id: string }): string => `triage:${id}`;

/** This month's, with the limit that the rule has now. */
export async function triageMonth(scope: Scope, rule: StoredWorkload): Promise<Budget> {
  const [subject, period] = [triageSubjectOf(rule), monthOf(rule.trigger, scope.clock.now())];
  const [row] = await readBudgets(scope, rule.userId, [subject], [period]);
  const limit = toMicros(rule.trigger.listen.triage?.monthlyBudgetUsd ?? 0);
  return { subject, period, spent: 0, unpriced: 0, ...row, limit };
}

export const dayOf = ({ trigger }: StoredWorkload, now: Date): string =>
  dateText(wallAt(now.getTime(), trigger.timezone));

export function nextDay({ trigger: { timezone } }: StoredWorkload, now: Date): Date {
  const instants = instantsAt(startOfDay(wallAt(now.getTime(), timezone)) + DAY, timezone);
  return new Date(instants.find((instant) => instant > now.getTime()) ?? now.getTime() + DAY);
}

export function startedToday(scope: Scope, rule: StoredWorkload): Promise<number> {
  return scope.db.firing.count({
    where: { ruleId: rule.id, userId: rule.userId, day: dayOf(rule, scope.clock.now()) },
  });
}

/** A task's budget, and how much of what it has spent the workload's months have been charged. */
type Account = Budget & { charged: number; chargedUnpriced: number };

export async function accountsOf(scope: Scope, rule: StoredWorkload, taskIds: string[]): Promise<Account[]> {
  if (taskIds.length === 0) return [];
  const budgets = await readBudgets(scope, rule.userId, taskIds.map(budgetOf));
  const sums = await scope.db.firing.groupBy({
    by: ["taskId"],
    where: { ruleId: rule.id, userId: rule.userId, taskId: { in: taskIds } },
    _sum: { charge: true, unpriced: true },
  });
  return budgets.map((budget) => {
    const sum = sums.find(({ taskId }) => budgetOf(taskId ?? "") === budget.subject)?._sum;
    return { ...budget, charged: sum?.charge ?? 0, chargedUnpriced: sum?.unpriced ?? 0 };
  });
}

export async function roomOf(scope: Scope, rule: StoredWorkload): Promise<Room> {
  const where = { ruleId: rule.id, userId: rule.userId, outcome: "running", taskId: { not: null } };
  const running = await scope.db.firing.findMany({ where, select: { taskId: true } });
  const open = await accountsOf(
    scope,
    rule,
    running.flatMap(({ taskId }) => taskId ?? []),
  );
  const { limit, spent } = await thisMonth(scope, rule);
  return {
    ...{ limit, spent, open: open.length, today: await startedToday(scope, rule) },
    usual: toMicros(await runBudget(scope, rule.userId, "task", rule.options.runBudgetUsd)),
    reserved: open.reduce((sum, task) => sum + Math.max(task.limit, task.spent) - task.charged, 0),
  };
}

/** Its own, which never gives way to another that may cost far more, or else its project's or its agent's. Null if it is gone. */
export async function triageModel(scope: Scope, rule: StoredWorkload): Promise<ProvidedModel | null> {
  const { userId, agentId, trigger } = rule;
  const project = await findProjectOf(scope, rule);
  const usual = modelsIn(project, await modelsOf(scope, userId, await requireAgent(scope, userId, agentId)));
  const choice = trigger.listen.triage?.model ?? usual?.main;
  const row = choice && (await findUsable(scope, userId, choice.providerId));
  return choice && row ? providedBy(scope, row, choice) : null;
}

const TYPICAL_TRIAGE = { inputTokens: 1_000, outputTokens: 50, cachedTokens: 0 };

/** Of a typical call, in dollars. */
export async function triageCost(scope: Scope, rule: StoredWorkload): Promise<number> {
  const model = rule.trigger.listen.triage && (await triageModel(scope, rule));
  if (!model) return 0;
  const { tokensPerDollar } = await settingsOf(scope, rule.userId);
  return toUsd(meter(model, TYPICAL_TRIAGE, scope.clock.now(), tokensPerDollar).charge);
}
