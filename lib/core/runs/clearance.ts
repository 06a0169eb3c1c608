import type { Provider } from "@/lib/core/agents/providers";
import type { Tx } from "@/lib/platform/ctx";
import { decideSpend } from "./budgets";
import { type ActiveRun, kindOf, type RunKind } from "./run";

type Traffic = {
  budgets: { subject: string; limit: number; spent: number }[];
  inFlight: { providerId: string | null; budgets: string[]; charge: number }[];
  blocked: { kind: string }[];
};

/** Whether a model call fits its budgets and its provider's concurrency limit, in which a watching person goes first. */
export async function mayCall(
  tx: Tx,
  run: ActiveRun,
  kind: RunKind,
  provider: Provider,
): Promise<"go" | "busy" | "spent"> {
  // One statement, since every model call waits for it.
  const [traffic] = await tx.db.$queryRaw<Traffic[]>`
    SELECT
      to_json(ARRAY(SELECT b FROM "Budget" b WHERE "userId" = ${run.userId} AND "subject" = ANY(${run.pins.budgets}))) AS "budgets",
      to_json(ARRAY(SELECT json_build_object('providerId', "providerId", 'budgets', "budgets", 'charge', "charge")
        FROM "Step" WHERE "userId" = ${run.userId} AND "state" = 'started' AND "providerId" IS NOT NULL)) AS "inFlight",
      to_json(ARRAY(SELECT json_build_object('kind', "kind")
        FROM "Run" WHERE "userId" = ${run.userId} AND "state" = 'running' AND "blockedOn" = ${provider.id})) AS "blocked"`;
  const { budgets = [], inFlight = [], blocked = [] } = traffic ?? {};
  const spend = decideSpend(budgets, inFlight);
  if (spend !== "go") return spend;
  const ahead = kind.foreground ? [] : blocked.filter((other) => kindOf(tx, other).foreground);
  const serving = inFlight.filter(({ providerId }) => providerId === provider.id);
  return serving.length + ahead.length < provider.concurrency ? "go" : "busy";
}

export async function anyBlocked(tx: Tx, userId: string, providerId: string): Promise<boolean> {
  return (await tx.db.run.count({ where: { userId, state: "running", blockedOn: providerId } })) > 0;
}
