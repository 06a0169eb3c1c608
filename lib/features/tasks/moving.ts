import { filesOf } from "@/lib/core/conversations/messages";
import { projectIdOf } from "@/lib/features/projects/work";
import type { Tx } from "@/lib/platform/ctx";
import { bodyOf } from "./report";
import { OPEN } from "./workers/team";

/** Has a conversation's tasks, ended ones too, report to another. Gives how many are open. */
export async function moveTasks(tx: Tx, userId: string, from: string, to: string): Promise<number> {
  const where = { userId, conversationId: from };
  const open = await tx.db.task.count({ where: { ...where, ...OPEN, parentId: null } });
  // Those that were in a project only through their conversation stay in it.
  const projectId = await projectIdOf(tx, where);
  if (projectId) await tx.db.task.updateMany({ where: { ...where, projectId: null }, data: { projectId } });
  await tx.db.task.updateMany({ where, data: { conversationId: to } });
  return open;
}

/** A result is stored only as a message. Before a conversation's messages go, each task keeps its last for its own page. */
export async function keepResultsFrom(tx: Tx, userId: string, conversationId: string): Promise<void> {
  const last = await tx.db.$queryRaw<{ id: string }[]>`
    SELECT m."id" FROM "Message" m
    WHERE m."conversationId" = ${conversationId} AND m."class" = 'result' AND m."threadId" IS NOT NULL AND NOT EXISTS (
      SELECT FROM "Message" n WHERE n."threadId" = m."threadId" AND n."class" = 'result' AND n."seq" > m."seq")`;
  for (const message of await tx.db.message.findMany({ where: { id: { in: last.map(({ id }) => id) } } })) {
    const { id: runId, text, threadId, createdAt } = message;
    const result = { runId, text: bodyOf(text), files: filesOf(message), decided: [], at: createdAt.getTime() };
    await tx.db.task.updateMany({ where: { userId, threadId: threadId ?? "", parentId: null }, data: { result } });
  }
}
