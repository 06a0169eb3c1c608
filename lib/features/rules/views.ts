import { z } from "zod";
import { actorOf } from "@/lib/core/accounts/users";
import { type Need, needOf, openNeeds } from "@/lib/core/needs/needs";
import { toUsd } from "@/lib/core/runs/budgets";
import { heldRuns } from "@/lib/core/runs/limit-job";
import { aboutLimit } from "@/lib/core/runs/limit-texts";
import { type Run, runsOf } from "@/lib/core/runs/steps";
import { workIn } from "@/lib/features/projects/work";
import type { Scope } from "@/lib/platform/ctx";
import type { Firing as FiringRow, Prisma, Rule as RuleRow } from "@/lib/platform/db/generated/client";
import { Refusal } from "@/lib/platform/errors";
import { type Actor, ById, Paging, type Procedure, procedure } from "@/lib/platform/operation";
import { calendarNote, ownDates } from "./calendar";
import { type Kind, type Mode, type Options, zoneOf } from "./fields";
import { firingBudgets, monthsOf } from "./money";
import { OUTCOMES, type Outcome, requireRule, STATES, type StoredRule, skillsOf, storedRule, titleOf } from "./rule";
import { describeSchedule } from "./schedule/describe";
import { nextRuns } from "./schedule/next";
import type { Schedule } from "./schedule/schedule";
import { type Listen, PASSED_OVER } from "./workloads/fields";
import { type EventFacts, eventFactsOf, type Workload, workloadsOf } from "./workloads/views";

const NEXT_RUNS = 3;
const CHARTED_RUNS = 500;

export type Rule = Options & {
  id: string;
  /** Shown as R3. */
  number: number;
  agentId: string;
  kind: Kind;
  /** The start of its text, on one line. */
  title: string;
  text: string;
  mode: Mode;
  state: StoredRule["state"];
  pausedBy: StoredRule["pausedBy"];
  /** Null for a workload, which has `listen` and `workload` instead. */
  schedule: Schedule | null;
  listen: Listen | null;
  workload: Workload | null;
  /** Of its schedule, its days and its months. */
  timezone: string;
  /** The schedule and its zone, or what it listens to, in the user's language. */
  description: string;
  /** Empty unless it is active. */
  next: Date[];
  /** Says so when its workdays fall back to weekdays. */
  note: string | null;
  conversationId: string;
  /** What a reminder is about, such as "item:<id>". */
  about: string | null;
  /** The outside agent that wrote its text. */
  caller: string | null;
  /** Those that narrow its tools, since it was written while they were in use. */
  skills: string[];
  /** This month, in its zone. The limit includes any more that it was given. */
  month: { spentUsd: number; budgetUsd: number; unpricedTokens: number };
  createdAt: Date;
};

async function rulesOf(scope: Scope, user: Actor, rules: StoredRule[]): Promise<Rule[]> {
  if (rules.length === 0) return [];
  const now = scope.clock.now();
  const own = await ownDates.read(scope, user.id);
  const months = await monthsOf(scope, user.id, rules, now);
  const workloads = await workloadsOf(scope, user, rules);
  return rules.map((rule, index) => {
    const { id, number, agentId, kind, text, mode, state, pausedBy, conversationId, createdAt } = rule;
    const schedule = rule.trigger.type === "schedule" ? rule.trigger.schedule : null;
    const { listen = null, workload = null, description = "" } = workloads.get(id) ?? {};
    const { spent = 0, limit = 0, unpriced = 0 } = months[index] ?? {};
    return {
      ...{ id, number, agentId, kind, title: titleOf(rule), text, mode, state, pausedBy, schedule, listen, workload },
      timezone: zoneOf(rule),
      description: schedule ? describeSchedule(schedule, user.locale) : description,
      next: schedule && state === "active" ? nextRuns(schedule, now, NEXT_RUNS, own) : [],
      note: schedule && calendarNote(schedule, now, own, user.locale),
      conversationId,
      about: rule.about,
      caller: rule.caller,
      skills: skillsOf(rule),
      ...rule.options,
      month: { spentUsd: toUsd(spent), budgetUsd: toUsd(limit), unpricedTokens: unpriced },
      createdAt,
    };
  });
}

export async function ruleOf(scope: Scope, user: Actor, stored: StoredRule): Promise<Rule> {
  const [rule] = await rulesOf(scope, user, [stored]);
  if (!rule) throw new Error(`rule ${stored.id} has no view`);
  return rule;
}

/** Newest first. */
export async function findRules(
  scope: Scope,
  user: Actor,
  where: Prisma.RuleWhereInput,
  take: number,
  skip = 0,
): Promise<Rule[]> {
  const orderBy = { number: "desc" } as const;
  const rows: RuleRow[] = await scope.db.rule.findMany({ where: { ...where, userId: user.id }, orderBy, take, skip });
  return rulesOf(scope, user, rows.map(storedRule));
}

export const STANDING: Prisma.RuleWhereInput = { state: { not: "ended" } };

/** The state "standing" means active or paused. */
export const listRules: Procedure<
  Paging & { agentId?: string; projectId?: string; state?: Rule["state"] | "standing" },
  Rule[]
> = procedure(
  Paging.extend({
    agentId: z.string().max(100).optional(),
    projectId: z.string().max(100).optional(),
    state: z.enum([...STATES, "standing"]).optional(),
  }),
  (ctx, user, { agentId, projectId, state, limit, offset }) =>
    findRules(
      ctx,
      user,
      { agentId, AND: projectId ? workIn(projectId) : [], ...(state === "standing" ? STANDING : { state }) },
      limit,
      offset,
    ),
);

export const getRule: Procedure<ById, Rule> = procedure(ById, async (ctx, user, which) =>
  ruleOf(ctx, user, await requireRule(ctx, user.id, which)),
);

/** People and the API see it as a run of the rule. */
export type Firing = EventFacts & {
  id: string;
  outcome: Outcome;
  /** What it sent, or would have. A reminder's is plain text, and any other's is Markdown. */
  message: string | null;
  /** Why it waits, failed, was skipped or stayed silent, as Markdown. */
  reason: string | null;
  /** The calls that it would have made, had it not been observing. Plain text. */
  wouldDo: string[];
  /** The number that a check found. */
  value: number | null;
  costUsd: number;
  /** Tokens of a model with no known price. `costUsd` holds them at the user's rate. */
  unpricedTokens: number;
  taskId: string | null;
  /** It took steps, and they are still kept. */
  hasSteps: boolean;
  /** When those steps go, if newer runs have not displaced them by then. */
  stepsKeptUntil: Date | null;
  dueAt: Date;
  createdAt: Date;
};

/** Why each of these firings that waits for a limit does, by its id. */
async function waitsOf(scope: Scope, userId: string, running: FiringRow[]): Promise<Map<string, string | null>> {
  const held = running.length > 0 ? await heldRuns(scope, userId) : [];
  if (held.length === 0) return new Map();
  const { locale } = await actorOf(scope, userId);
  const taskIds = running.flatMap(({ taskId }) => taskId ?? []);
  const tasks = await scope.db.task.findMany({ where: { userId, id: { in: taskIds } } });
  return new Map(
    running.map((firing) => {
      const threadId = firing.threadId ?? tasks.find(({ id }) => id === firing.taskId)?.threadId;
      return [firing.id, aboutLimit(held.find((run) => run.threadId === threadId)?.blockedOn ?? null, "waits", locale)];
    }),
  );
}

export async function firingsOf(scope: Scope, userId: string, rows: FiringRow[]): Promise<Firing[]> {
  const running = rows.filter(({ outcome }) => outcome === "running");
  // A continued task's budget also holds what earlier events spent.
  const spending = running.filter(({ decision }) => decision === null || decision === "started");
  const live = await firingBudgets(scope, userId, spending);
  const threadId = { in: rows.flatMap((row) => row.threadId ?? []) };
  const stepped = await scope.db.run.findMany({
    where: { userId, threadId, steps: { some: {} } },
    select: { threadId: true, thread: { select: { keptUntil: true } } },
  });
  const waits = await waitsOf(scope, userId, running);
  return rows.map((row) => {
    const kept = stepped.find((run) => run.threadId === row.threadId)?.thread;
    const steps = { hasSteps: kept !== undefined, stepsKeptUntil: kept?.keptUntil ?? null };
    const reason = waits.get(row.id) ?? row.reason;
    const { id, message, wouldDo, value, taskId, dueAt, createdAt } = row;
    const { spent, unpriced } = live[spending.indexOf(row)] ?? { spent: row.charge, unpriced: row.unpriced };
    const { triageCharge, ...facts } = eventFactsOf(row);
    return {
      ...{ id, outcome: z.enum(OUTCOMES).parse(row.outcome), message, reason, wouldDo, value, ...facts },
      ...{ costUsd: toUsd(spent + triageCharge), unpricedTokens: unpriced, taskId, ...steps, dueAt, createdAt },
    };
  });
}

/** Newest first. `only: "taken"` leaves out the events that a workload passed over. */
export const listFirings: Procedure<Paging & ById & { only?: "taken" }, Firing[]> = procedure(
  Paging.extend({ id: z.string().max(100), only: z.literal("taken").optional() }),
  async (ctx, user, { id, only, limit, offset }) => {
    await requireRule(ctx, user.id, { id });
    const taken = only && { OR: [{ decision: null }, { decision: { notIn: [...PASSED_OVER] } }] };
    const where = { ruleId: id, userId: user.id, ...taken };
    const rows = await ctx.db.firing.findMany({ where, orderBy: { seq: "desc" }, take: limit, skip: offset });
    return firingsOf(ctx, user.id, rows);
  },
);

export type FiringDetails = Firing & { runs: Run[] };

export const getFiring: Procedure<ById & { runId: string }, FiringDetails> = procedure(
  z.object({ id: z.string().max(100), runId: z.string().max(100) }),
  async (ctx, user, { id, runId }) => {
    const rows = await ctx.db.firing.findMany({ where: { id: runId, ruleId: id, userId: user.id } });
    const [firing] = await firingsOf(ctx, user.id, rows);
    if (!firing) throw new Refusal("not_found", "There is no such run.", "没有找到这次运行。");
    return { ...firing, runs: await runsOf(ctx, user, runId) };
  },
);

export type RuleDetails = Rule & {
  needs: Need[];
  /** What a check keeps for its next run. Plain text. */
  memo: string;
  /** The numbers that its latest runs found, oldest first. */
  values: { at: Date; value: number }[];
};

export const getRuleDetails: Procedure<ById, RuleDetails> = procedure(ById, async (ctx, user, which) => {
  const rule = await requireRule(ctx, user.id, which);
  const needs = (await openNeeds(ctx, user.id)).map((need) => needOf(ctx, user, need));
  const charted = await ctx.db.firing.findMany({
    where: { ruleId: rule.id, userId: user.id, value: { not: null } },
    select: { dueAt: true, value: true },
    orderBy: { seq: "desc" },
    take: CHARTED_RUNS,
  });
  return {
    ...(await ruleOf(ctx, user, rule)),
    needs: needs.filter(({ ruleId }) => ruleId === rule.id),
    memo: rule.memo,
    values: charted.reverse().map(({ dueAt, value }) => ({ at: dueAt, value: value ?? 0 })),
  };
});
