import { z } from "zod";
import { settingsOf } from "@/lib/core/accounts/settings";
import { requireAgent } from "@/lib/core/agents/agents";
import { findUsable } from "@/lib/core/agents/loans";
import { toUsd } from "@/lib/core/runs/budgets";
import { meter } from "@/lib/core/runs/meter";
import { providedBy } from "@/lib/core/runs/model";
import { findProjectOf } from "@/lib/features/projects/work";
import type { Scope } from "@/lib/platform/ctx";
import { type Actor, type Procedure, procedure } from "@/lib/platform/operation";
import { calendarNote, ownDates } from "./calendar";
import { plan } from "./changes";
import { modelsFor } from "./check";
import { DEFAULT_OPTIONS, Draft, type Kind, zoneOf } from "./fields";
import { GOOD, latestFirings } from "./firings";
import { runBudget } from "./money";
import { requireRule, type StoredRule } from "./rule";
import { describeSchedule } from "./schedule/describe";
import { nextRuns, runsPerMonth } from "./schedule/next";
import { resolveSchedule, type Schedule, ScheduleInput } from "./schedule/schedule";

const SHOWN_RUNS = 5;
const AVERAGED_RUNS = 20;
/** All of a run's calls together: two with a page for a check, and ten or so for a task. */
const TYPICAL = {
  check: { inputTokens: 8_000, outputTokens: 400, cachedTokens: 0 },
  task: { inputTokens: 80_000, outputTokens: 5_000, cachedTokens: 0 },
};
/**
 * The wake-ups of a run that says something, if no piece outlasts 30 s. Each is two of Inngest's executions. They include
 * the spare one that the sweep books, and its return if it finds the job taken.
 */
const WAKE_UPS: Record<Kind, number> = { reminder: 4, check: 6, task: 6 };

type Preview = { description: string; next: Date[]; note: string | null };

async function previewOf(scope: Scope, user: Actor, schedule: Schedule, after: Date, count: number): Promise<Preview> {
  const own = await ownDates.read(scope, user.id);
  return {
    description: describeSchedule(schedule, user.locale),
    next: nextRuns(schedule, after, count, own),
    note: calendarNote(schedule, after, own, user.locale),
  };
}

export const previewSchedule: Procedure<{ schedule: ScheduleInput; after?: Date; count: number }, Preview> = procedure(
  z.object({
    schedule: ScheduleInput,
    after: z.iso
      .datetime({ offset: true })
      .transform((text) => new Date(text))
      .optional(),
    count: z.int().min(1).max(400).default(SHOWN_RUNS),
  }),
  (ctx, user, { schedule, after = ctx.clock.now(), count }) =>
    previewOf(ctx, user, resolveSchedule(schedule, { now: after, timezone: user.timezone }), after, count),
);

type Asked = Omit<Draft, "text" | "listen"> & { id?: string; text?: string; schedule: ScheduleInput };
type RunCost = { usd: number; basis: "free" | "history" | "typical"; priced: boolean };

/** The mean of the rule's latest runs while its model is the same, else the price of a typical run. */
export async function runCost(
  scope: Scope,
  user: Actor,
  asked: Pick<Asked, "kind" | "agentId" | "model" | "runBudgetUsd">,
  rule: StoredRule | null,
): Promise<RunCost | null> {
  const { kind, agentId, model = null, runBudgetUsd = null } = asked;
  if (kind === "reminder") return { usd: 0, basis: "free", priced: true };
  const unchanged = rule && rule.options.model?.name === model?.name;
  const past = unchanged
    ? await latestFirings(
        scope,
        rule,
        { outcome: { in: GOOD }, decision: rule.trigger.type === "event" ? "started" : null },
        AVERAGED_RUNS,
      )
    : [];
  if (past.length > 0) {
    const usd = toUsd(past.reduce((sum, { charge }) => sum + charge, 0) / past.length);
    return { usd, basis: "history", priced: past.every(({ unpriced }) => unpriced === 0) };
  }
  const project = rule && (await findProjectOf(scope, rule));
  const main = (await modelsFor(scope, user.id, agentId, model, project))?.main;
  const provider = main && (await findUsable(scope, user.id, main.providerId));
  if (!main || !provider) return null;
  const provided = providedBy(scope, provider, main);
  const { tokensPerDollar } = await settingsOf(scope, user.id);
  const { charge, priced } = meter(provided, TYPICAL[kind], scope.clock.now(), tokensPerDollar);
  return {
    usd: Math.min(toUsd(charge), await runBudget(scope, user.id, kind, runBudgetUsd)),
    basis: "typical",
    priced,
  };
}

export type Estimate = Preview & {
  timezone: string;
  runsPerMonth: number;
  /** Null while no model is connected. With no known price, tokens count at the user's rate. */
  cost: (Omit<RunCost, "usd"> & { monthlyUsd: number; overBudget: boolean }) | null;
  /** Null unless jobs run on Inngest. */
  executionsPerMonth: number | null;
};

export const estimateRule: Procedure<Asked, Estimate> = procedure(
  Draft.omit({ listen: true }).extend({
    id: z.string().max(100).optional(),
    text: z.string().optional(),
    schedule: ScheduleInput,
  }),
  async (ctx, user, asked) => {
    const rule = asked.id === undefined ? null : await requireRule(ctx, user.id, { id: asked.id });
    await requireAgent(ctx, user.id, asked.agentId);
    const now = ctx.clock.now();
    const { schedule } = await plan(ctx, user, asked.schedule, rule ? zoneOf(rule) : undefined);
    const runs = runsPerMonth(schedule, now, await ownDates.read(ctx, user.id));
    const each = await runCost(ctx, user, asked, rule);
    const monthlyUsd = (each?.usd ?? 0) * runs;
    const overBudget = monthlyUsd > (asked.monthlyBudgetUsd ?? (rule?.options ?? DEFAULT_OPTIONS).monthlyBudgetUsd);
    return {
      ...(await previewOf(ctx, user, schedule, now, SHOWN_RUNS)),
      timezone: schedule.timezone,
      runsPerMonth: runs,
      cost: each && { monthlyUsd, basis: each.basis, priced: each.priced, overBudget },
      executionsPerMonth: ctx.config.inngest ? Math.ceil(runs * WAKE_UPS[asked.kind] * 2) : null,
    };
  },
);
