-- AlterTable
ALTER TABLE "Agent" ADD COLUMN     "tools" JSONB NOT NULL DEFAULT '{}';

-- AlterTable
ALTER TABLE "Need" ADD COLUMN     "goodForMs" INTEGER,
ADD COLUMN     "response" JSONB;

-- AlterTable
ALTER TABLE "Step" ADD COLUMN     "finding" JSONB,
ADD COLUMN     "target" TEXT;

-- CreateTable
CREATE TABLE "Grant" (
    "id" TEXT NOT NULL,
    "userId" TEXT NOT NULL,
    "agentId" TEXT NOT NULL,
    "holder" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "target" TEXT NOT NULL,
    "writable" BOOLEAN NOT NULL DEFAULT false,
    "createdAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Grant_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Secret" (
    "userId" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "cipher" TEXT NOT NULL,
    "hosts" TEXT[],
    "updatedAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Secret_pkey" PRIMARY KEY ("userId","name")
);

-- CreateIndex
CREATE INDEX "Grant_userId_agentId_holder_idx" ON "Grant"("userId", "agentId", "holder");

-- AddForeignKey
ALTER TABLE "Grant" ADD CONSTRAINT "Grant_userId_agentId_fkey" FOREIGN KEY ("userId", "agentId") REFERENCES "Agent"("userId", "id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Secret" ADD CONSTRAINT "Secret_userId_fkey" FOREIGN KEY ("userId") REFERENCES "User"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- CreateIndex
CREATE INDEX "Step_outward_idx" ON "Step"("userId", "createdAt") WHERE ("target" IS NOT NULL);
