import type { Tx } from "@/lib/platform/ctx";
import { wakeRules } from "./rule";

/** Has a conversation's rules, ended ones too, report to another of the same agent. Gives how many have not ended. */
export async function moveRules(tx: Tx, userId: string, from: string, to: string): Promise<number> {
  const where = { userId, conversationId: from };
  if ((await tx.db.rule.count({ where })) === 0) return 0;
  await wakeRules(tx, userId);
  const moved = await tx.db.rule.updateManyAndReturn({ where, data: { conversationId: to }, select: { state: true } });
  return moved.filter(({ state }) => state !== "ended").length;
}
