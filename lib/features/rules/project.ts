import type { ProjectHeir } from "@/lib/features/projects/removal";
import { workIn } from "@/lib/features/projects/work";
import { holdRule, pause } from "./changes";
import { wakeRules } from "./rule";

/** Without its project a rule may do more, and lacks its files, so the person must resume it. A reminder needs neither. */
export const rulesPauseWithProject: ProjectHeir = async (tx, user, projectId) => {
  const where = { userId: user.id, kind: { not: "reminder" }, state: { not: "ended" }, ...workIn(projectId) };
  // The lock under which rules are made.
  await wakeRules(tx, user.id);
  for (const { id } of await tx.db.rule.findMany({ where, select: { id: true }, orderBy: { number: "asc" } })) {
    const rule = await holdRule(tx, user, { id });
    if (rule.state !== "ended") await pause(tx, user, rule);
  }
};
