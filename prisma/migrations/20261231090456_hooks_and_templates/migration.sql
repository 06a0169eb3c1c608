-- AlterTable
ALTER TABLE "Conversation" ADD COLUMN     "menu" TEXT;

-- AlterTable
ALTER TABLE "Message" ADD COLUMN     "parcel" JSONB,
ADD COLUMN     "screening" TEXT;

-- AlterTable
ALTER TABLE "User" ADD COLUMN     "hookPoints" TEXT[] DEFAULT ARRAY[]::TEXT[];

-- CreateTable
CREATE TABLE "Hook" (
    "id" TEXT NOT NULL,
    "seq" SERIAL NOT NULL,
    "userId" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "points" TEXT[],
    "tools" TEXT[],
    "command" TEXT,
    "url" TEXT,
    "secret" TEXT,
    "timeoutSeconds" INTEGER NOT NULL,
    "enabled" BOOLEAN NOT NULL DEFAULT true,
    "createdAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Hook_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "HookCall" (
    "id" TEXT NOT NULL,
    "seq" SERIAL NOT NULL,
    "userId" TEXT NOT NULL,
    "hookId" TEXT NOT NULL,
    "point" TEXT NOT NULL,
    "about" TEXT NOT NULL,
    "state" TEXT NOT NULL,
    "text" TEXT NOT NULL DEFAULT '',
    "detail" TEXT NOT NULL DEFAULT '',
    "ms" INTEGER,
    "event" JSONB,
    "threadId" TEXT,
    "awaited" BOOLEAN NOT NULL DEFAULT false,
    "createdAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "HookCall_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Template" (
    "id" TEXT NOT NULL,
    "userId" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "description" TEXT NOT NULL,
    "text" TEXT NOT NULL,
    "inGroups" BOOLEAN NOT NULL DEFAULT false,
    "createdAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Template_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE UNIQUE INDEX "Hook_userId_name_key" ON "Hook"("userId", "name");

-- CreateIndex
CREATE INDEX "HookCall_hookId_seq_idx" ON "HookCall"("hookId", "seq");

-- CreateIndex
CREATE INDEX "HookCall_hookId_createdAt_idx" ON "HookCall"("hookId", "createdAt");

-- CreateIndex
CREATE INDEX "HookCall_open_idx" ON "HookCall"("threadId") WHERE ("threadId" IS NOT NULL);

-- CreateIndex
CREATE UNIQUE INDEX "Template_userId_name_key" ON "Template"("userId", "name");

-- CreateIndex
CREATE INDEX "Message_waiting_idx" ON "Message"("conversationId", "seq") WHERE ("screening" = 'waiting');

-- AddForeignKey
ALTER TABLE "Hook" ADD CONSTRAINT "Hook_userId_fkey" FOREIGN KEY ("userId") REFERENCES "User"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "HookCall" ADD CONSTRAINT "HookCall_hookId_fkey" FOREIGN KEY ("hookId") REFERENCES "Hook"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Template" ADD CONSTRAINT "Template_userId_fkey" FOREIGN KEY ("userId") REFERENCES "User"("id") ON DELETE CASCADE ON UPDATE CASCADE;
