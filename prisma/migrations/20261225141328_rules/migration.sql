-- AlterTable
ALTER TABLE "Agent" ADD COLUMN     "backgroundPaused" BOOLEAN NOT NULL DEFAULT false;

-- AlterTable
ALTER TABLE "Message" ADD COLUMN     "subject" TEXT;

-- AlterTable
ALTER TABLE "Task" ADD COLUMN     "unattended" BOOLEAN NOT NULL DEFAULT false;

-- CreateTable
CREATE TABLE "Rule" (
    "id" TEXT NOT NULL,
    "userId" TEXT NOT NULL,
    "agentId" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "number" INTEGER NOT NULL,
    "kind" TEXT NOT NULL,
    "text" TEXT NOT NULL,
    "trigger" JSONB NOT NULL,
    "mode" TEXT NOT NULL,
    "state" TEXT NOT NULL,
    "pausedBy" TEXT,
    "dueAt" TIMESTAMPTZ(3),
    "conversationId" TEXT NOT NULL,
    "options" JSONB NOT NULL,
    "wording" INTEGER NOT NULL DEFAULT 1,
    "failures" INTEGER NOT NULL DEFAULT 0,
    "memo" TEXT NOT NULL DEFAULT '',
    "digest" TEXT,
    "createdAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Rule_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Firing" (
    "id" TEXT NOT NULL,
    "seq" SERIAL NOT NULL,
    "userId" TEXT NOT NULL,
    "ruleId" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "dueAt" TIMESTAMPTZ(3) NOT NULL,
    "mode" TEXT NOT NULL,
    "wording" INTEGER NOT NULL,
    "outcome" TEXT NOT NULL,
    "reason" TEXT,
    "message" TEXT,
    "value" DOUBLE PRECISION,
    "wouldDo" TEXT[],
    "digest" TEXT,
    "charge" INTEGER NOT NULL DEFAULT 0,
    "unpriced" INTEGER NOT NULL DEFAULT 0,
    "threadId" TEXT,
    "taskId" TEXT,
    "createdAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Firing_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE INDEX "Rule_userId_dueAt_idx" ON "Rule"("userId", "dueAt");

-- CreateIndex
CREATE INDEX "Rule_conversationId_idx" ON "Rule"("conversationId");

-- CreateIndex
CREATE UNIQUE INDEX "Rule_userId_key_key" ON "Rule"("userId", "key");

-- CreateIndex
CREATE UNIQUE INDEX "Rule_userId_number_key" ON "Rule"("userId", "number");

-- CreateIndex
CREATE INDEX "Firing_ruleId_seq_idx" ON "Firing"("ruleId", "seq");

-- CreateIndex
CREATE INDEX "Firing_thread_idx" ON "Firing"("ruleId", "seq") WHERE ("threadId" IS NOT NULL);

-- CreateIndex
CREATE INDEX "Firing_taskId_idx" ON "Firing"("taskId");

-- CreateIndex
CREATE UNIQUE INDEX "Firing_ruleId_key_key" ON "Firing"("ruleId", "key");

-- CreateIndex
CREATE UNIQUE INDEX "Firing_running_key" ON "Firing"("ruleId") WHERE ("outcome" = 'running');

-- CreateIndex
CREATE INDEX "Job_leaseUntil_idx" ON "Job"("leaseUntil");

-- AddForeignKey
ALTER TABLE "Rule" ADD CONSTRAINT "Rule_conversationId_fkey" FOREIGN KEY ("conversationId") REFERENCES "Conversation"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Firing" ADD CONSTRAINT "Firing_ruleId_fkey" FOREIGN KEY ("ruleId") REFERENCES "Rule"("id") ON DELETE CASCADE ON UPDATE CASCADE;
