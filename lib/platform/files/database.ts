import { createHash } from "node:crypto";
import type { Ctx, Tx } from "../ctx";
import { transactOn } from "../db/transact";
import { inside, PATH_BYTES } from "./paths";
import type { FileInfo, Files } from "./port";
import { isAFile, isAFolder, nothingNamed } from "./refusals";

/** Sorts after every path. */
const END = "\u{10FFFF}".repeat(PATH_BYTES / 4 + 1);

/** The keys of a folder's files. `0` is the byte after `/`. Unlike LIKE, a range gives `%` and `_` no meaning. */
function rangeOf(folder: string): { from: string; to: string } {
  return folder === "" ? { from: "", to: END } : { from: `${folder}/`, to: `${folder}0` };
}

/** Refuses a name that is taken by a folder or lies below a file, and keeps it so until the commit. */
async function reserve(db: Tx["db"], path: string): Promise<void> {
  const names = path.split("/");
  const above = names.slice(1).map((_, depth) => names.slice(0, depth + 1).join("/"));
  // Writes share their folders' locks, so only one that would make such a folder a file has to wait.
  await db.$executeRaw`
    SELECT CASE WHEN "name" = ${path} THEN pg_advisory_xact_lock(hashtextextended("name", 0))
      ELSE pg_advisory_xact_lock_shared(hashtextextended("name", 0)) END
    FROM unnest(${[...above, path]}::text[]) AS "name"`;
  const { from, to } = rangeOf(path);
  const [other] = await db.$queryRaw<{ path: string }[]>`
    (SELECT "path" FROM "StoredFile" WHERE "path" = ANY(${above}::text[]))
    UNION ALL (SELECT "path" FROM "StoredFile" WHERE "path" >= ${from} AND "path" < ${to} ORDER BY "path" LIMIT 1)`;
  if (other) throw above.includes(other.path) ? isAFile(other.path) : isAFolder(path);
}

/** The storage port on the database. Never call it inside a transaction: the embedded one has a single connection. */
export function databaseFiles(ctx: Pick<Ctx, "db" | "gate" | "clock">): Files {
  const { db, clock } = ctx;
  // `octet_length` reads a value's header, not the value.
  return {
    async read(path) {
      const [file] = await db.$queryRaw<{ content: Uint8Array }[]>`
        SELECT "content" FROM "StoredFile" WHERE "path" = ${inside("", path)}`;
      return file ? Buffer.from(file.content.buffer, file.content.byteOffset, file.content.byteLength) : null;
    },

    async write(given, content) {
      const path = inside("", given);
      if (path === "") throw isAFolder(given);
      const bytes = typeof content === "string" ? Buffer.from(content) : content;
      await transactOn(ctx, "chat", async (tx) => {
        await reserve(tx, path);
        await tx.$executeRaw`
          INSERT INTO "StoredFile" ("path", "content", "modifiedAt") VALUES (${path}, ${bytes}, ${clock.now()}::timestamptz)
          ON CONFLICT ("path") DO UPDATE SET "content" = EXCLUDED."content", "modifiedAt" = EXCLUDED."modifiedAt"`;
      });
    },

    async swap(path, expected, content) {
      const changed = await db.$executeRaw`
        UPDATE "StoredFile" SET "content" = ${content}, "modifiedAt" = ${clock.now()}::timestamptz
        WHERE "path" = ${inside("", path)} AND sha256("content") = ${createHash("sha256").update(expected).digest()}`;
      return changed > 0;
    },

    async stat(path) {
      const [file] = await db.$queryRaw<FileInfo[]>`
        SELECT "path", octet_length("content") AS "size", "modifiedAt" FROM "StoredFile"
        WHERE "path" = ${inside("", path)}`;
      return file ?? null;
    },

    async list(folder) {
      const { from, to } = rangeOf(inside("", folder));
      const files = await db.$queryRaw<FileInfo[]>`
        SELECT "path", octet_length("content") AS "size", "modifiedAt" FROM "StoredFile"
        WHERE "path" >= ${from} AND "path" < ${to} ORDER BY "path"`;
      return files.map((file) => ({ ...file, path: file.path.slice(from.length) }));
    },

    async remove(given) {
      const path = inside("", given);
      if (path === "") throw nothingNamed();
      const { from, to } = rangeOf(path);
      await db.$executeRaw`DELETE FROM "StoredFile" WHERE "path" = ${path} OR ("path" >= ${from} AND "path" < ${to})`;
    },
  };
}
