-- AlterTable
ALTER TABLE "Rule" ADD COLUMN     "using" JSONB NOT NULL DEFAULT '[]';
