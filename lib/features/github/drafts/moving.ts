import type { Tx } from "@/lib/platform/ctx";
import { CLOSED } from "./draft";

/** Has a conversation's drafts report to another. Gives how many are neither published nor discarded. */
export async function moveDrafts(tx: Tx, userId: string, from: string, to: string): Promise<number> {
  const where = { userId, conversationId: from };
  const open = await tx.db.githubDraft.count({ where: { ...where, state: { notIn: CLOSED } } });
  await tx.db.githubDraft.updateMany({ where, data: { conversationId: to } });
  return open;
}
