-- AlterTable
ALTER TABLE "Conversation" ADD COLUMN     "archivedAt" TIMESTAMPTZ(3),
ADD COLUMN     "branchedAtId" TEXT,
ADD COLUMN     "shownSeq" INTEGER NOT NULL DEFAULT 0,
ADD COLUMN     "sideOfId" TEXT;

-- AlterTable
ALTER TABLE "Message" ADD COLUMN     "copyOf" TEXT;

-- CreateIndex
CREATE UNIQUE INDEX "Conversation_sideOfId_key" ON "Conversation"("sideOfId");

-- CreateIndex
CREATE INDEX "Message_copy_idx" ON "Message"("copyOf") WHERE ("copyOf" IS NOT NULL);

-- What was said before is not news.
UPDATE "Conversation" c SET "shownSeq" = COALESCE((SELECT max("seq") FROM "Message" WHERE "conversationId" = c."id"), 0);
