import type { Scope, Tx } from "@/lib/platform/ctx";

/** In micro-dollars. */
export type Budget = { subject: string; limit: number; spent: number; unpriced: number };

export const toMicros = (usd: number): number => Math.round(usd * 1_000_000);
export const toUsd = (micros: number): number => micros / 1_000_000;

export async function setBudget(tx: Tx, userId: string, subject: string, limit: number): Promise<void> {
  await tx.db.$executeRaw`
    INSERT INTO "Budget" ("subject", "userId", "limit") VALUES (${subject}, ${userId}, ${limit})
    ON CONFLICT ("subject", "period") DO UPDATE SET "limit" = EXCLUDED."limit"`;
}

/** Its steps keep the costs. */
export async function dropBudget(tx: Tx, userId: string, subject: string): Promise<void> {
  await tx.db.budget.deleteMany({ where: { userId, subject } });
}

export async function readBudgets(scope: Scope, userId: string, subjects: string[]): Promise<Budget[]> {
  const rows = await scope.db.budget.findMany({ where: { userId, subject: { in: subjects } } });
  return rows.map(({ subject, limit, spent, unpriced }) => ({
    subject,
    limit: Number(limit),
    spent: Number(spent),
    unpriced,
  }));
}

/** A call may start while spend, plus the estimates of other calls in flight, is under every budget it draws on. */
export function decideSpend(
  budgets: Omit<Budget, "unpriced">[],
  inFlight: { budgets: string[]; charge: number }[],
): "go" | "busy" | "spent" {
  if (budgets.some(({ spent, limit }) => spent >= limit)) return "spent";
  const reserved = (subject: string): number =>
    inFlight.reduce((sum, call) => sum + (call.budgets.includes(subject) ? call.charge : 0), 0);
  return budgets.some(({ subject, spent, limit }) => spent + reserved(subject) >= limit) ? "busy" : "go";
}
