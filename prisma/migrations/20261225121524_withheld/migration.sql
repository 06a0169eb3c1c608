-- AlterTable
ALTER TABLE "Entry" ADD COLUMN     "withheld" BOOLEAN NOT NULL DEFAULT false;

-- CreateIndex
CREATE INDEX "Step_providerId_createdAt_idx" ON "Step"("providerId", "createdAt");
