-- AlterTable
ALTER TABLE "User" DROP COLUMN "claimHash";
