import { toUsd } from "@/lib/core/runs/budgets";
import { titleOf } from "@/lib/features/rules/rule";
import type { Scope } from "@/lib/platform/ctx";
import { joined, raw, rowsOf, type Sql, sql } from "@/lib/platform/db/sql";
import { type Days, dayIn, within } from "./days";

export type Spend = {
  /** What the meter drew from budgets: `costUsd`, plus the unpriced tokens at the user's rate. */
  spentUsd: number;
  /** Of the calls whose price is known. */
  costUsd: number;
  unpricedTokens: number;
  calls: number;
  /** Calls that a stop or a fault cut off. Where they reported nothing, they are charged their estimate. */
  cutCalls: number;
  inputTokens: number;
  /** The part of `inputTokens` that a provider's cache served. */
  cachedTokens: number;
  outputTokens: number;
};

type Work = Spend & { id: string; number: number; title: string };

/** `top` are the dearest, `others` the rest, and `deleted` what is gone since. The three add up. */
export type Ranking<Each> = { top: Each[]; others: Spend; deleted: Spend };

export type Spending = {
  total: Spend;
  /** In the order of the days. */
  days: Spend[];
  /** `id` is null for calls that no agent made, such as a connection test, and `name` also for a deleted agent. */
  agents: (Spend & { id: string | null; name: string | null })[];
  /** chat, tasks, rules, or the kind of an aside. A task that a rule started counts for rules. */
  purposes: (Spend & { purpose: string })[];
  models: (Spend & { name: string })[];
  /** A task's spend includes its workers'. One that a rule started is in that rule's too. */
  tasks: Ranking<Work & { ruleId: string | null; workers: Work[] }>;
  rules: Ranking<Work>;
};

/** How each sum is taken of the steps. */
const SUMS = {
  charge: `sum("charge")`,
  cost: `sum(CASE WHEN "priced" THEN "charge" ELSE 0 END)`,
  unpriced: `sum(CASE WHEN "priced" THEN 0 ELSE "inputTokens"::bigint + "outputTokens" END)`,
  calls: "count(*)",
  cut: `count(*) FILTER (WHERE "state" = 'unknown')`,
  input: `sum("inputTokens")`,
  cached: `sum("cachedTokens")`,
  output: `sum("outputTokens")`,
};

type Facet = "total" | "day" | "agent" | "purpose" | "model" | "task" | "worker" | "rule";

/** `key` is "" for what has none or is deleted, and null for those past the top. */
type Row = Record<keyof typeof SUMS, number> & {
  facet: Facet;
  key: string | null;
  number: number | null;
  title: string | null;
  /** A worker's parent, or a task's rule. */
  above: string | null;
};

const each = (part: (name: string, sum: string) => string): Sql =>
  joined(
    Object.entries(SUMS).map(([name, sum]) => raw(`${part(name, sum)} AS "${name}"`)),
    ", ",
  );

/** One statement, so that every breakdown is of the same steps. A cost counts when its call ends, as it does for limits. */
export function spendQuery(userId: string, days: Days, top: number): Sql {
  const added = each((name) => `sum("${name}")::float8`);
  return sql`
    WITH "cells" AS (
      SELECT ${dayIn(days, '"endedAt"')} AS "day", "agentId", "taskId", "ruleId", "kind", "name", ${each((_, sum) => sum)}
      FROM "Step" WHERE "userId" = ${userId} AND "kind" <> 'tool' AND ${within(days, '"endedAt"')}
      GROUP BY 1, 2, 3, 4, 5, 6
    ), "facets" AS (
      SELECT f."facet", f."key", max(f."above") AS "above", ${added}
      FROM "cells" c
        LEFT JOIN "Task" t ON t."id" = c."taskId" AND t."userId" = ${userId}
        LEFT JOIN "Rule" r ON r."id" = c."ruleId" AND r."userId" = ${userId},
        LATERAL (VALUES
          ('total', '', NULL),
          ('day', c."day"::text, NULL),
          ('agent', COALESCE(c."agentId", ''), NULL),
          ('model', c."name", NULL),
          ('purpose', CASE WHEN c."ruleId" IS NOT NULL THEN 'rules' WHEN c."taskId" IS NOT NULL THEN 'tasks'
            WHEN c."kind" IN ('model', 'compaction', 'vision') THEN 'chat' ELSE c."kind" END, NULL),
          ('task', CASE WHEN c."taskId" IS NOT NULL THEN COALESCE(t."parentId", t."id", '') END, r."id"),
          ('worker', CASE WHEN t."parentId" IS NOT NULL THEN t."id" END, t."parentId"),
          ('rule', CASE WHEN c."ruleId" IS NOT NULL THEN COALESCE(r."id", '') END, NULL)
        ) f("facet", "key", "above")
      WHERE f."key" IS NOT NULL GROUP BY 1, 2
    ), "ranked" AS (
      SELECT *, "facet" NOT IN ('task', 'rule') OR "key" = '' OR
        row_number() OVER (PARTITION BY "facet", "key" = '' ORDER BY "charge" DESC, "calls" DESC, "key") <= ${top} AS "shown"
      FROM "facets"
    ), "folded" AS (
      SELECT "facet", CASE WHEN "shown" THEN "key" END AS "key", max("above") AS "above", ${added} FROM "ranked"
      WHERE "facet" <> 'worker' OR "above" IN (SELECT "key" FROM "ranked" WHERE "facet" = 'task' AND "shown")
      GROUP BY 1, 2
    )
    SELECT f.*, COALESCE(t."number", r."number") AS "number", COALESCE(t."title", r."text", a."name") AS "title"
    FROM "folded" f
      LEFT JOIN "Task" t ON f."facet" IN ('task', 'worker') AND t."id" = f."key"
      LEFT JOIN "Rule" r ON f."facet" = 'rule' AND r."id" = f."key"
      LEFT JOIN "Agent" a ON f."facet" = 'agent' AND a."id" = f."key" AND a."userId" = ${userId}
    ORDER BY f."charge" DESC, f."calls" DESC, f."key"`;
}

function spendOf(row: Partial<Row> = {}): Spend {
  const { charge = 0, cost = 0, unpriced = 0, calls = 0, cut = 0, input = 0, cached = 0, output = 0 } = row;
  return {
    ...{ spentUsd: toUsd(charge), costUsd: toUsd(cost), unpricedTokens: unpriced, calls, cutCalls: cut },
    ...{ inputTokens: input, cachedTokens: cached, outputTokens: output },
  };
}

function workOf(row: Row): Work {
  return { id: row.key ?? "", number: row.number ?? 0, title: row.title ?? "", ...spendOf(row) };
}

export async function spendingOf(scope: Scope, userId: string, days: Days, top: number): Promise<Spending> {
  const rows = await rowsOf<Row>(scope, spendQuery(userId, days, top));
  const all = (facet: Facet): Row[] => rows.filter((row) => row.facet === facet);
  const one = (facet: Facet, key: string | null): Spend => spendOf(all(facet).find((row) => row.key === key));
  const ranking = <Each>(facet: Facet, shown: (row: Row) => Each): Ranking<Each> => ({
    top: all(facet).flatMap((row) => (row.key ? [shown(row)] : [])),
    others: one(facet, null),
    deleted: one(facet, ""),
  });
  const byDay = new Map(all("day").map((row) => [Number(row.key), row]));
  const workersOf = ({ key }: Row): Work[] => all("worker").flatMap((row) => (row.above === key ? workOf(row) : []));
  return {
    total: one("total", ""),
    days: days.dates.map((_, index) => spendOf(byDay.get(index))),
    agents: all("agent").map((row) => ({ id: row.key || null, name: row.title, ...spendOf(row) })),
    purposes: all("purpose").map((row) => ({ purpose: row.key ?? "", ...spendOf(row) })),
    models: all("model").map((row) => ({ name: row.key ?? "", ...spendOf(row) })),
    tasks: ranking("task", (row) => ({ ...workOf(row), ruleId: row.above, workers: workersOf(row) })),
    rules: ranking("rule", (row) => ({ ...workOf(row), title: titleOf({ text: row.title ?? "" }) })),
  };
}
