import { z } from "zod";
import { InUse } from "@/lib/core/runs/using";
import type { Scope, Tx } from "@/lib/platform/ctx";
import type { Rule as RuleRow } from "@/lib/platform/db/generated/client";
import { Refusal } from "@/lib/platform/errors";
import { wake } from "@/lib/platform/jobs/wake";
import { clip, oneLine } from "@/lib/platform/text";
import { KINDS, MODES, Options, Trigger } from "./fields";

export const RULES_JOB = "rules";
export const WORKLOAD_JOB = "workload";
export const CHECK = "check";
export const STATES = ["active", "paused", "ended"] as const;
export const OUTCOMES = ["running", "sent", "silent", "would_send", "would_stay_silent", "failed", "skipped"] as const;
export type Outcome = (typeof OUTCOMES)[number];

const TITLE_LENGTH = 40;

const Parsed = z.object({
  kind: z.enum(KINDS),
  mode: z.enum(MODES),
  state: z.enum(STATES),
  pausedBy: z.enum(["person", "failures", "budget"]).nullable(),
  trigger: Trigger,
  options: Options,
  using: z.array(InUse),
});

/** A row with its columns parsed. */
export type StoredRule = Omit<RuleRow, keyof z.infer<typeof Parsed>> & z.infer<typeof Parsed>;

export const storedRule = (row: RuleRow): StoredRule => ({ ...row, ...Parsed.parse(row) });

export const titleOf = ({ text }: { text: string }): string => clip(oneLine(text), TITLE_LENGTH);
/** Such as "R3 Drink water". Tasks are "#3", and both are listed together. */
export const nameOf = (rule: { number: number; text: string }): string => `R${rule.number} ${titleOf(rule)}`;

export const skillsOf = ({ using }: StoredRule): string[] => [...new Set(using.map(({ name }) => name))];

const SUBJECT = "rule:";
/** Names the rule in its messages, needs and monthly budget. */
export const subjectOf = ({ id }: { id: string }): string => `${SUBJECT}${id}`;
export const ruleIdOf = (subject: string | null): string | null =>
  subject?.startsWith(SUBJECT) ? subject.slice(SUBJECT.length) : null;
/** The key of what a firing says or starts, and the subject of its budget. */
export const keyOf = (firing: { id: string }): string => `firing:${firing.id}`;

export type Which = { id: string } | { number: number };

export async function requireRule(scope: Scope, userId: string, which: Which): Promise<StoredRule> {
  const row = await scope.db.rule.findFirst({ where: { ...which, userId } });
  if (row) return storedRule(row);
  const name = "number" in which ? ` R${which.number}` : "";
  throw new Refusal("not_found", `There is no rule${name || " with that id"}.`, `没有找到规则${name}。`);
}

/** The rule as it is now. Whatever fires, ends or changes it holds this lock until its commit. */
export async function lockRule(tx: Tx, userId: string, id: string): Promise<StoredRule | null> {
  const [row] = await tx.db.$queryRaw<RuleRow[]>`
    SELECT * FROM "Rule" WHERE "id" = ${id} AND "userId" = ${userId} FOR NO KEY UPDATE`;
  return row ? storedRule(row) : null;
}

/** Has the user's rules looked at again. It locks their job, which comes before any rule's lock. */
export function wakeRules(tx: Tx, userId: string, at?: Date): Promise<void> {
  return wake(tx, RULES_JOB, userId, at);
}

/** Has a workload look at its source and its queue again. Its job also comes before its rule's lock. */
export function wakeWorkload(tx: Tx, { id }: { id: string }): Promise<void> {
  return wake(tx, WORKLOAD_JOB, id);
}

export async function saveRule(
  tx: Tx,
  rule: StoredRule,
  changes: Partial<Omit<StoredRule, "tie">>,
): Promise<StoredRule> {
  await tx.db.rule.updateMany({ where: { id: rule.id, userId: rule.userId }, data: changes });
  tx.live.changed(tx, rule.userId);
  return { ...rule, ...changes };
}
