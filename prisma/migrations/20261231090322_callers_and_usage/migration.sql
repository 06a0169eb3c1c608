-- AlterTable
ALTER TABLE "ApiToken" ADD COLUMN     "reach" TEXT NOT NULL DEFAULT 'all';

-- AlterTable
ALTER TABLE "Message" ADD COLUMN     "heldAt" TIMESTAMPTZ(3);

-- AlterTable
ALTER TABLE "Rule" ADD COLUMN     "caller" TEXT;

-- AlterTable
ALTER TABLE "Step" ADD COLUMN     "agentId" TEXT,
ADD COLUMN     "ruleId" TEXT,
ADD COLUMN     "taskId" TEXT;

-- AlterTable
ALTER TABLE "Task" ADD COLUMN     "caller" TEXT;

-- CreateIndex
CREATE INDEX "Message_heldAt_idx" ON "Message"("userId", "heldAt") WHERE ("heldAt" IS NOT NULL);

-- CreateIndex
CREATE INDEX "Need_userId_createdAt_idx" ON "Need"("userId", "createdAt");

-- CreateIndex
CREATE INDEX "Step_paid_idx" ON "Step"("userId", "endedAt") WHERE ("kind" != 'tool');

-- Earlier steps say what they were for only through their run, their budgets or their id.
-- Where a firing is gone its id stands for the rule's, so that the cost counts as a deleted rule's.
WITH named AS (
  SELECT s."id", s."runId",
    (SELECT substr(b, length('allowance:' || s."userId") + 2) FROM unnest(s."budgets") b WHERE b LIKE 'allowance:%' LIMIT 1) AS "agent",
    (SELECT substr(b, 6) FROM unnest(s."budgets") b WHERE b LIKE 'task:%' LIMIT 1) AS "lead",
    COALESCE((SELECT substr(b, 8) FROM unnest(s."budgets") b WHERE b LIKE 'firing:%' LIMIT 1),
      CASE WHEN s."kind" = 'triage' THEN split_part(s."id", ':', 2) END) AS "firing"
  FROM "Step" s WHERE s."kind" <> 'tool')
UPDATE "Step" s SET
  "agentId" = COALESCE(r."agentId", NULLIF(n."agent", '')),
  "taskId" = COALESCE(t."id", n."lead"),
  "ruleId" = COALESCE(r."pins" #>> '{about,ruleId}', (SELECT "ruleId" FROM "Firing" WHERE "id" = n."firing"),
    (SELECT "ruleId" FROM "Firing" WHERE "taskId" = n."lead" LIMIT 1), n."firing")
FROM named n LEFT JOIN "Run" r ON r."id" = n."runId" LEFT JOIN "Task" t ON t."threadId" = r."threadId"
WHERE s."id" = n."id";

UPDATE "Message" SET "heldAt" = "createdAt" WHERE "state" = 'held';
