import { projectIdOf } from "@/lib/features/projects/work";
import type { Tx } from "@/lib/platform/ctx";
import { wakeRules } from "./rule";

/** Has a conversation's rules, ended ones too, report to another of the same agent. Gives how many have not ended. */
export async function moveRules(tx: Tx, userId: string, from: string, to: string): Promise<number> {
  const where = { userId, conversationId: from };
  if ((await tx.db.rule.count({ where })) === 0) return 0;
  await wakeRules(tx, userId);
  // Those that were in a project only through their conversation stay in it.
  const projectId = await projectIdOf(tx, where);
  const unplaced = { ...where, projectId: null, kind: { not: "reminder" } };
  if (projectId) await tx.db.rule.updateMany({ where: unplaced, data: { projectId } });
  const moved = await tx.db.rule.updateManyAndReturn({ where, data: { conversationId: to }, select: { state: true } });
  return moved.filter(({ state }) => state !== "ended").length;
}
