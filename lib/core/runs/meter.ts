import { priceUsd } from "@/lib/adapters/models/prices";
import type { ModelFault, ModelReply, Usage } from "@/lib/adapters/models/types";
import type { Tx } from "@/lib/platform/ctx";
import type { Words } from "@/lib/platform/i18n";
import { wake } from "@/lib/platform/jobs/wake";
import { clip, storable } from "@/lib/platform/text";
import { LARGEST_INT, toMicros } from "./budgets";
import type { Model } from "./model";

export type Metered = {
  inputTokens: number;
  cachedTokens?: number;
  outputTokens: number;
  charge: number;
  priced: boolean;
};

const USUAL_OUTPUT_TOKENS = 500;
/** The thread has the whole text; a step keeps enough to show what happened. */
const STEP_TEXT_LENGTH = 4_000;

const column = (value: number): number => Math.min(Math.max(Math.round(value), 0), LARGEST_INT);

export function stepText(text: string): string {
  return storable(clip(text, STEP_TEXT_LENGTH));
}

/** Prices usage. With no known price, tokens count against budgets at the user's rate, or the lender's. */
export function meter(model: Model, usage: Usage, at: Date, tokensPerDollar: number): Metered {
  const { inputTokens, outputTokens } = usage;
  const usd = priceUsd(model.endpoint, model.spec.name, usage, at, model.spec.price);
  const charge = toMicros(usd ?? (inputTokens + outputTokens) / (model.loan?.tokensPerDollar ?? tokensPerDollar));
  return {
    inputTokens: column(inputTokens),
    cachedTokens: column(Math.min(usage.cachedTokens, inputTokens)),
    outputTokens: column(outputTokens),
    charge: column(charge),
    priced: usd !== null,
  };
}

export function expectedUsage(model: Model, inputTokens: number): Usage {
  return {
    inputTokens,
    cachedTokens: 0,
    outputTokens: Math.min(model.spec.maxOutputTokens ?? Infinity, USUAL_OUTPUT_TOKENS),
  };
}

/** A call that reports no usage is charged its estimate, unless the provider surely did no work. */
export function chargedUsage(result: ModelReply | ModelFault, expected: Usage): Usage {
  return (
    result.usage ?? (result.ok || result.billable ? expected : { inputTokens: 0, cachedTokens: 0, outputTokens: 0 })
  );
}

type Ending = Metered & { state: "ok" | "failed" | "unknown"; result?: string; cause?: Words };

/** Ends a started step and draws its charge from its budgets. */
export async function endStep(tx: Tx, step: { id: string; budgets: string[] }, ending: Ending): Promise<void> {
  const { state, result = null, cause, inputTokens, cachedTokens = 0, outputTokens, charge, priced } = ending;
  const unpriced = priced ? 0 : inputTokens + outputTokens;
  await tx.db.$executeRaw`
    WITH ended AS (
      UPDATE "Step" SET "state" = ${state}, "result" = ${result}, "inputTokens" = ${inputTokens},
        "cachedTokens" = ${cachedTokens}, "cause" = ${cause ? JSON.stringify(cause) : null}::jsonb,
        "outputTokens" = ${outputTokens}, "charge" = ${charge}, "priced" = ${priced}, "endedAt" = ${tx.clock.now()}
      WHERE "id" = ${step.id})
    UPDATE "Budget"
    SET "spent" = "spent" + ${charge}, "unpriced" = LEAST("unpriced"::bigint + ${unpriced}, ${LARGEST_INT})
    WHERE "subject" = ANY(${step.budgets})`;
}

/** The last call that a provider served. A fault is news again only if this has changed since it was told. */
export function lastServed(tx: Tx, providerId: string): Promise<{ id: string; createdAt: Date } | null> {
  const orderBy = [{ createdAt: "desc" }, { id: "desc" }] as const;
  return tx.db.step.findFirst({
    where: { providerId, state: "ok" },
    select: { id: true, createdAt: true },
    orderBy: [...orderBy],
  });
}

/** Ends the steps that a stop or a crash left in flight. Their outcome is unknown, so they cost their estimate. */
export async function abandonSteps(tx: Tx, run: { id: string; userId: string }): Promise<void> {
  const steps = await tx.db.step.findMany({ where: { runId: run.id, state: "started" } });
  for (const { inputTokens, outputTokens, charge, priced, ...step } of steps) {
    await endStep(tx, step, { state: "unknown", inputTokens, outputTokens, charge, priced });
  }
  if (steps.length > 0) await wake(tx, "queue", run.userId);
}
