-- CreateTable
CREATE TABLE "StoredFile" (
    "path" TEXT COLLATE "C" NOT NULL,
    "content" BYTEA NOT NULL,
    "modifiedAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "StoredFile_pkey" PRIMARY KEY ("path")
);

-- CreateTable
CREATE TABLE "Accord" (
    "name" TEXT NOT NULL,
    "value" TEXT NOT NULL,

    CONSTRAINT "Accord_pkey" PRIMARY KEY ("name")
);
