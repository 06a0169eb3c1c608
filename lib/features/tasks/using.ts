import { z } from "zod";
import { InUse } from "@/lib/core/runs/using";
import type { Scope } from "@/lib/platform/ctx";

/**
 * The guides that a task has in use: those it was handed and those it took up, until it delivers its result. A worker,
 * or a rule's task, keeps what it was handed for good.
 */
export async function inUseBy({ db }: Scope, taskId: string): Promise<InUse[]> {
  const [row] = await db.$queryRaw<{ using: unknown }[]>`
    SELECT CASE WHEN r."id" IS NULL THEN t."using"
      WHEN r."outcome" IS DISTINCT FROM 'done' THEN r."pins"->'using'
      WHEN t."parentId" IS NOT NULL OR t."unattended" THEN t."using" END AS "using"
    FROM "Task" t LEFT JOIN LATERAL (
      SELECT * FROM "Run" WHERE "threadId" = t."threadId" AND "pins" IS NOT NULL ORDER BY "seq" DESC LIMIT 1) r ON true
    WHERE t."id" = ${taskId}`;
  return z.array(InUse).parse(row?.using ?? []);
}
