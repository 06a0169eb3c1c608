// `npm run test:postgres [-- files]` runs the database tests on a throwaway Postgres server.
import { execFileSync, spawnSync } from "node:child_process";
import { chownSync, existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { freePort } from "../support/port";

const bin = spawnSync("pg_config", ["--bindir"], { encoding: "utf8" }).stdout?.trim() ?? "";
if (!existsSync(join(bin, "initdb"))) {
  console.error("No Postgres server was found through `pg_config --bindir`. On Debian: apt-get install postgresql");
  process.exit(1);
}

const folder = mkdtempSync(join(tmpdir(), "errand-postgres-"));
const idOfNobody = (flag: string) => Number(execFileSync("id", [flag, "nobody"], { encoding: "utf8" }));
// Postgres refuses to run as root.
const account = process.getuid?.() === 0 ? { uid: idOfNobody("-u"), gid: idOfNobody("-g") } : null;
if (account) chownSync(folder, account.uid, account.gid);
const run = (program: string, ...args: string[]) =>
  execFileSync(join(bin, program), ["-D", folder, ...args], { ...account, cwd: folder, stdio: "pipe" });

const port = await freePort();
// A zone other than UTC shows up any code that leans on the server's.
const options = `-p ${port} -h 127.0.0.1 -k ${folder} -c fsync=off -c timezone=Asia/Shanghai`;
// Ctrl-C ends the tests, and this process stays to stop the server.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => {});
try {
  run("initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync");
  run("pg_ctl", "start", "--wait", "--log", join(folder, "log"), "-o", options);
  const vitest = ["node_modules/vitest/vitest.mjs", "run", "--project=db", ...process.argv.slice(2)];
  const env = { ...process.env, TEST_DATABASE_URL: `postgres://postgres@127.0.0.1:${port}/postgres` };
  process.exitCode = spawnSync(process.execPath, vitest, { env, stdio: "inherit" }).status ?? 1;
} finally {
  if (existsSync(join(folder, "postmaster.pid"))) run("pg_ctl", "stop", "--mode=immediate");
  rmSync(folder, { recursive: true, force: true });
}
