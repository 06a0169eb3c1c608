-- CreateTable
CREATE TABLE "McpServer" (
    "id" TEXT NOT NULL,
    "userId" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "slug" TEXT NOT NULL,
    "cipher" TEXT NOT NULL,
    "epoch" INTEGER NOT NULL DEFAULT 0,
    "enabled" BOOLEAN NOT NULL DEFAULT true,
    "grantCipher" TEXT,
    "renewingUntil" TIMESTAMPTZ(3),
    "tripCipher" TEXT,
    "challenge" JSONB,
    "problem" JSONB,
    "about" JSONB,
    "readAt" TIMESTAMPTZ(3),
    "createdAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "McpServer_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "McpTool" (
    "userId" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "serverId" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "remoteName" TEXT NOT NULL,
    "description" TEXT NOT NULL,
    "schema" TEXT NOT NULL,
    "digest" TEXT NOT NULL,
    "hint" BOOLEAN NOT NULL,
    "mark" TEXT,

    CONSTRAINT "McpTool_pkey" PRIMARY KEY ("userId","name")
);

-- CreateTable
CREATE TABLE "McpQuestion" (
    "id" TEXT NOT NULL,
    "userId" TEXT NOT NULL,
    "runId" TEXT NOT NULL,
    "mark" TEXT NOT NULL,
    "resume" JSONB,
    "live" BOOLEAN NOT NULL DEFAULT false,
    "reply" JSONB,

    CONSTRAINT "McpQuestion_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE UNIQUE INDEX "McpServer_userId_slug_key" ON "McpServer"("userId", "slug");

-- CreateIndex
CREATE INDEX "McpTool_serverId_idx" ON "McpTool"("serverId");

-- CreateIndex
CREATE INDEX "McpQuestion_runId_idx" ON "McpQuestion"("runId");

-- AddForeignKey
ALTER TABLE "McpServer" ADD CONSTRAINT "McpServer_userId_fkey" FOREIGN KEY ("userId") REFERENCES "User"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "McpTool" ADD CONSTRAINT "McpTool_serverId_fkey" FOREIGN KEY ("serverId") REFERENCES "McpServer"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "McpQuestion" ADD CONSTRAINT "McpQuestion_runId_fkey" FOREIGN KEY ("runId") REFERENCES "Run"("id") ON DELETE CASCADE ON UPDATE CASCADE;
