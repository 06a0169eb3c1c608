import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { SetupError } from "@/lib/platform/config";
import type { Ctx } from "@/lib/platform/ctx";
import { agreed, overrule, propose } from "@/lib/platform/db/accord";
import { isRefusal, Refusal } from "@/lib/platform/errors";
import { databaseFiles } from "@/lib/platform/files/database";
import { readOrGenerate } from "@/lib/platform/files/folder";
import { localFiles, sweepPartials } from "@/lib/platform/files/local";
import { workspaceOf } from "@/lib/platform/files/paths";
import type { Files } from "@/lib/platform/files/port";

type Base = Pick<Ctx, "config" | "clock" | "log" | "db" | "gate">;

/** Its value is `database`, or the id of a folder. */
const PLACE = "files";
const DATABASE = "database";
/** Tells one `files/` folder from another, wherever each is mounted. */
const ID_FILE = ".folder-id";
/** Errand writes none so large, but a person may have put one in a workspace. */
const LARGEST_COPY = 64 * 2 ** 20;

/** Where this server keeps files. Throws if the other servers on its database would not find them there. */
async function choose(base: Base, folder: string): Promise<"database" | "disk"> {
  const { fileStore, lastingDisk, databaseUrl, dataDir } = base.config;
  if (fileStore === "disk" && !lastingDisk) {
    throw new SetupError(`ERRAND_FILES=disk needs a lasting, writable data folder, and ${dataDir} is not one.`);
  }
  const recorded = await agreed(base, PLACE);
  const onDisk = lastingDisk && (fileStore ?? recorded) !== DATABASE;
  const own = onDisk ? readOrGenerate(join(folder, ID_FILE)) : DATABASE;
  const place = recorded ?? (await propose(base, PLACE, own));
  if (place === DATABASE && fileStore === "disk") {
    throw new SetupError("ERRAND_FILES is disk, but this database holds the files itself. Unset ERRAND_FILES.");
  }
  if (place === DATABASE) return "database";
  if (place === own) return "disk";
  // The embedded database has no other server to disagree with.
  if (fileStore === null && databaseUrl !== null) {
    throw new SetupError(
      `This database's files are in another server's files/ folder, not in ${folder}. Share that folder, or start that server once with ERRAND_FILES=database, which copies them into the database. If the folder is lost for good, set ERRAND_FILES here, to database or disk.`,
    );
  }
  await overrule(base, PLACE, own);
  base.log.warn(`Files are now kept in ${onDisk ? folder : "the database"}, and no longer where they were.`);
  return onDisk ? "disk" : "database";
}

/** A data folder may have served another database, whose files must stay out of this one. */
async function holdsOurFiles({ db }: Base, disk: Files): Promise<boolean> {
  for (const { id } of await db.user.findMany({ select: { id: true } })) {
    if ((await disk.list(dirname(workspaceOf(id, "any")))).length > 0) return true;
  }
  return false;
}

/** Copies what this server has on disk, once. It overwrites and removes nothing, so it is safe to cut and repeat. */
async function copyIn(base: Base, folder: string, stored: Files): Promise<void> {
  if (!existsSync(folder)) return;
  const idFile = join(folder, ID_FILE);
  if (base.config.lastingDisk) readOrGenerate(idFile);
  const copied = `copied ${existsSync(idFile) ? readFileSync(idFile, "utf8").trim() : folder}`;
  const disk = localFiles(folder);
  if ((await agreed(base, copied)) || !(await holdsOurFiles(base, disk))) return;
  for (const { path, size } of await disk.list("")) {
    try {
      if (path === ID_FILE || (await stored.stat(path))) continue;
      const content = size <= LARGEST_COPY && (await disk.read(path));
      if (content) await stored.write(path, content);
      else base.log.warn({ path, size }, "A file is too large for the database, and stays on disk");
    } catch (error) {
      if (!isRefusal(error)) throw error;
      base.log.warn({ err: error, path }, "A file cannot be copied into the database, and stays on disk");
    }
  }
  await propose(base, copied, base.clock.now().toISOString());
  base.log.info(`The files in ${folder} were copied into the database. That folder is no longer used.`);
}

/** Another server may move the files while this one runs. What this one wrote after that, nobody would find. */
function untilMoved(base: Base, files: Files, id: string): Files {
  async function check(): Promise<void> {
    if ((await agreed(base, PLACE)) === id) return;
    throw new Refusal(
      "conflict",
      "Another server has moved Errand's files. Restart this one.",
      "另一台服务器改变了文件的存放位置，请重启这台服务器。",
    );
  }
  return {
    ...files,
    write: (path, content) => check().then(() => files.write(path, content)),
    swap: (path, expected, content) => check().then(() => files.swap(path, expected, content)),
    remove: (path) => check().then(() => files.remove(path)),
  };
}

/** The storage port, on the back end that all servers of this database use. */
export async function openFiles(base: Base): Promise<{ files: Files; stopSweeping(): void }> {
  const folder = join(base.config.dataDir, "files");
  if ((await choose(base, folder)) === "database") {
    const files = databaseFiles(base);
    await copyIn(base, folder, files);
    return { files, stopSweeping() {} };
  }
  const disk = localFiles(folder);
  const files = base.config.databaseUrl ? untilMoved(base, disk, readOrGenerate(join(folder, ID_FILE))) : disk;
  return { files, stopSweeping: sweepPartials(folder, base) };
}
