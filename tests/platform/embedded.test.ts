import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { loadConfig } from "@/lib/platform/config";
import { type EmbeddedDatabase, lockEmbedded, openEmbedded } from "@/lib/platform/db/embedded";
import { tryLock } from "@/lib/platform/lock.mjs";
import { createLog } from "@/lib/platform/log";

const dataDir = mkdtempSync(join(tmpdir(), "errand-embedded-"));
const synced = join(dataDir, "synced.txt");
const timers: (() => unknown)[] = [];
let database: EmbeddedDatabase;

/** Loaded into the database's thread, where it notes the path of each file that is really synced. */
const SPY = `const fs = require("node:fs");
const { openSync, fsyncSync } = fs;
const paths = new Map();
fs.openSync = (path, ...rest) => { const fd = openSync(path, ...rest); paths.set(fd, path); return fd; };
fs.fsyncSync = (fd) => { fsyncSync(fd); fs.appendFileSync(${JSON.stringify(synced)}, paths.get(fd) + "\\n"); };`;

beforeAll(async () => {
  writeFileSync(join(dataDir, "spy.cjs"), SPY);
  vi.stubEnv("NODE_OPTIONS", `--require ${JSON.stringify(join(dataDir, "spy.cjs"))}`);
  mkdirSync(join(dataDir, "database.new"));
  writeFileSync(join(dataDir, "database.new", "PG_VERSION"), "left by a kill");
  const after = (_ms: number, callback: () => unknown) => {
    timers.push(callback);
    return () => {};
  };
  const clock = { now: () => new Date(0), awakeMs: () => 0, after };
  database = await openEmbedded(await lockEmbedded(dataDir), { clock, log: createLog(loadConfig({})) });
  vi.unstubAllEnvs();
});

afterAll(async () => {
  await database.close();
  rmSync(dataDir, { recursive: true });
});

async function syncedDuring(work: () => unknown) {
  writeFileSync(synced, "");
  await work();
  return readFileSync(synced, "utf8");
}

const runUpkeep = () => timers.shift()?.();

test("what a kill left of the first start is thrown away", async () => {
  expect(existsSync(join(dataDir, "database.new"))).toBe(false);
  expect(await database.db.pulse.count()).toBe(0);
});

test("a commit returns only after the log is on disk", async () => {
  expect(await syncedDuring(() => database.db.pulse.create({ data: { userId: "ada" } }))).toMatch(/pg_wal.[\dA-F]{24}/);
});

test("a table that is rewritten again and again stops growing", async () => {
  const { db } = database;
  await db.job.createMany({ data: Array.from({ length: 500 }, (_, n) => ({ kind: "k", subject: `s${n}` })) });
  const sizes = [];
  for (let round = 0; round < 6; round++) {
    for (let n = 0; n < 10; n++) await db.job.updateMany({ data: { dueAt: new Date(round * 10 + n) } });
    await runUpkeep();
    const [row] = await db.$queryRaw<{ size: number }[]>`SELECT pg_total_relation_size('"Job"')::int AS size`;
    sizes.push(row?.size ?? 0);
  }
  expect(sizes[5]).toBeLessThan(1.5 * (sizes[1] ?? 0));
});

test("upkeep checkpoints after writes, and leaves an idle database alone", async () => {
  await database.db.pulse.createMany({ data: Array.from({ length: 500 }, (_, n) => ({ userId: `u${n}` })) });
  expect(await syncedDuring(runUpkeep)).toContain("pg_control");
  await runUpkeep();
  expect(await syncedDuring(runUpkeep)).toBe("");
});

test("a second owner of the data folder is refused", async () => {
  await expect(lockEmbedded(dataDir)).rejects.toThrow(`Another Errand server is using ${dataDir}.`);
});

test("a killed owner's lock is free at once", async () => {
  const file = join(dataDir, "killed.lock");
  const script = `import { tryLock } from "./lib/platform/lock.mjs";
    console.log(Boolean(tryLock(process.argv[1]))); setInterval(() => {}, 1000);`;
  const owner = spawn(process.execPath, ["--input-type=module", "--eval", script, file]);
  onTestFinished(() => void owner.kill());
  await once(owner.stdout, "data");
  expect(tryLock(file)).toBeNull();
  owner.kill("SIGKILL");
  await once(owner, "exit");
  expect(tryLock(file)).not.toBeNull();
});

test("shared holders admit each other and keep out an exclusive one", () => {
  const file = join(dataDir, "shared.lock");
  const holders = [tryLock(file, "shared"), tryLock(file, "shared")];
  expect(holders).not.toContain(null);
  expect(tryLock(file)).toBeNull();
  for (const release of holders) release?.();
  expect(tryLock(file)).not.toBeNull();
});
