-- AlterTable
ALTER TABLE "Step" ADD COLUMN     "cachedTokens" INTEGER NOT NULL DEFAULT 0,
ADD COLUMN     "cause" JSONB,
ADD COLUMN     "tookMs" INTEGER;
