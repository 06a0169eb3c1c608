import type { Tx } from "@/lib/platform/ctx";

/**
 * Takes every word out of threads whose runs have ended, and deletes them. Their steps keep their costs. A call that may
 * or may not have happened also keeps what it acted on, so that it is still not repeated blind.
 * Those in `kept` stay, empty, as threads of `heir`.
 */
export async function eraseThreads(
  tx: Tx,
  userId: string,
  ids: string[],
  { kept, heir }: { kept: string[]; heir: string },
): Promise<void> {
  await tx.db.$executeRaw`
    UPDATE "Step" s SET "intent" = NULL, "result" = NULL, "cause" = NULL, "receipt" = NULL, "runId" = NULL,
      "target" = CASE WHEN s."state" = 'unknown' THEN s."target" END, "finding" = s."finding" || '{"evidence": ""}'
    FROM "Run" r WHERE r."id" = s."runId" AND r."threadId" = ANY(${ids}::text[]) AND s."userId" = ${userId}`;
  await tx.db.thread.deleteMany({ where: { userId, id: { in: ids.filter((id) => !kept.includes(id)) } } });
  if (kept.length === 0) return;
  const thread = { userId, id: { in: kept } };
  await tx.db.entry.deleteMany({ where: { thread } });
  await tx.db.run.deleteMany({ where: { thread } });
  await tx.db.thread.updateMany({ where: thread, data: { subject: heir, compacted: 0 } });
}
