import { execFileSync, spawnSync } from "node:child_process";
import { chownSync, existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { freePort } from "../support/port";

/** For root, the user `nobody`. Anyone else stays who they are. */
export function unprivileged() {
  const idOfNobody = (flag: string) => Number(execFileSync("id", [flag, "nobody"], { encoding: "utf8" }));
  return process.getuid?.() === 0 ? { uid: idOfNobody("-u"), gid: idOfNobody("-g") } : undefined;
}

/** A throwaway Postgres server on loopback. */
export async function startPostgres() {
  const bin = spawnSync("pg_config", ["--bindir"], { encoding: "utf8" }).stdout?.trim() ?? "";
  if (!existsSync(join(bin, "initdb"))) {
    throw new Error("No Postgres server was found through `pg_config --bindir`. On Debian: apt-get install postgresql");
  }
  const folder = mkdtempSync(join(tmpdir(), "errand-postgres-"));
  // Postgres refuses to run as root.
  const account = unprivileged();
  if (account) chownSync(folder, account.uid, account.gid);
  const run = (program: string, ...args: string[]) =>
    execFileSync(join(bin, program), ["-D", folder, ...args], { ...account, cwd: folder, stdio: "pipe" });
  function stop() {
    if (existsSync(join(folder, "postmaster.pid"))) run("pg_ctl", "stop", "--mode=immediate");
    rmSync(folder, { recursive: true, force: true });
  }

  const port = await freePort();
  // A zone other than UTC shows up any code that leans on the server's.
  const options = `-p ${port} -h 127.0.0.1 -k ${folder} -c fsync=off -c timezone=Asia/Shanghai`;
  try {
    run("initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync");
    run("pg_ctl", "start", "--wait", "--log", join(folder, "log"), "-o", options);
  } catch (error) {
    stop();
    throw error;
  }
  return { url: `postgres://postgres@127.0.0.1:${port}/postgres`, stop };
}
