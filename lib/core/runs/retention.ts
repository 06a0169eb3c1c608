import type { Tx } from "@/lib/platform/ctx";
import type { Thread } from "@/lib/platform/db/generated/client";
import { DAY } from "@/lib/platform/wall";
import { lastWords } from "./compaction";
import { loadEntries, stored, visible } from "./transcript";

export const KEPT_DAYS = 30;
export const KEPT_MS = KEPT_DAYS * DAY;

/** Rows of each table that one commit clears. */
const BATCH = 200;
const WORDS_LENGTH = 2_000;
const BLANK = JSON.stringify({ role: "user", text: "" });

/** Storing an entry or a run waits for this lock, so the thread cannot be reopened until the commit. */
export async function freezeThread(tx: Tx, id: string): Promise<Thread | undefined> {
  return (await tx.db.$queryRaw<Thread[]>`SELECT * FROM "Thread" WHERE "id" = ${id} FOR UPDATE`)[0];
}

export async function dateThread(
  tx: Tx,
  id: string,
  data: Partial<Pick<Thread, "keptUntil" | "tidyAt">>,
): Promise<void> {
  await tx.db.thread.updateMany({ where: { id }, data });
}

/** From now on a model sees only the frozen thread's first input and this summary. `clearSome` then removes the rest. */
export async function sealTranscript(tx: Tx, thread: Thread, text: string): Promise<void> {
  const entries = await loadEntries(tx, thread);
  const compacted = entries.at(-1)?.seq ?? 0;
  const words = lastWords(visible(entries, thread.compacted, false), WORDS_LENGTH);
  const now = tx.clock.now();
  const place = { threadId: thread.id, key: `pruned:${compacted}`, seq: compacted + 1, createdAt: now };
  await tx.db.entry.create({ data: { ...place, ...stored({ role: "summary", text, words }) } });
  await tx.db.thread.update({ where: { id: thread.id }, data: { compacted, keptUntil: null, prunedAt: now } });
}

/** Clears a batch of what a sealed transcript covered, keeping keys, outcomes and costs. False when none was left. */
export async function clearSome(tx: Tx, { id, compacted, prunedAt }: Thread): Promise<boolean> {
  if (!prunedAt) return false;
  const entries = await tx.db.$executeRaw`
    UPDATE "Entry" SET "body" = ${BLANK}::jsonb, "tokens" = 0 WHERE "threadId" = ${id} AND "seq" IN (
      SELECT "seq" FROM "Entry" WHERE "threadId" = ${id} AND "seq" > 1 AND "seq" <= ${compacted} AND "tokens" > 0
        AND "createdAt" < ${prunedAt}::timestamptz LIMIT ${BATCH})`;
  const steps = await tx.db.$executeRaw`
    UPDATE "Step" SET "intent" = NULL, "result" = NULL, "cause" = NULL WHERE "id" IN (
      SELECT s."id" FROM "Step" s JOIN "Run" r ON r."id" = s."runId"
      WHERE r."threadId" = ${id} AND r."endedAt" < ${prunedAt}::timestamptz
        AND (s."intent" IS NOT NULL OR s."result" IS NOT NULL) LIMIT ${BATCH})`;
  const runs = await tx.db.$executeRaw`
    UPDATE "Run" SET "pins" = jsonb_set("pins", '{system}', '""') WHERE "id" IN (
      SELECT "id" FROM "Run" WHERE "threadId" = ${id} AND "endedAt" < ${prunedAt}::timestamptz
        AND "pins"->>'system' <> '' LIMIT ${BATCH})`;
  return entries + steps + runs > 0;
}
