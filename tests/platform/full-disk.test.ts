import { randomBytes } from "node:crypto";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { lockEmbedded, openEmbedded } from "@/lib/platform/db/embedded";
import { isBusy } from "@/lib/platform/db/transact";
import { isDiskFull } from "@/lib/platform/disk-full";
import { Refusal } from "@/lib/platform/errors";
import { localFiles } from "@/lib/platform/files/local";
import { testClock } from "../support/clock";
import { smallDisk } from "../support/small-disk";

const failureOf = (work: Promise<unknown>) =>
  work.then(
    () => null,
    (error) => error,
  );

test("a file that does not fit is refused, and the old one stays whole", async () => {
  const disk = await smallDisk(1);
  onTestFinished(disk.close);
  const files = localFiles(join(disk.path, "files"));
  await files.write("f", "old");
  const full = { code: "disk_full" };
  await expect(files.write("f", randomBytes(2_000_000))).rejects.toMatchObject(full);
  disk.fill();
  await expect(files.swap("f", Buffer.from("old"), Buffer.from("new"))).rejects.toMatchObject(full);
  expect([String(await files.read("f")), readdirSync(join(disk.path, "files"))]).toEqual(["old", ["f"]]);
  await files.remove("f");
  await files.write("g", "fits where f was");
});

test("the embedded database refuses what it cannot write, keeps the rest, and goes on once there is room", async () => {
  const disk = await smallDisk(120);
  onTestFinished(disk.close);
  const clock = testClock();
  const logged = [];
  const log = (_facts, line) => logged.push(line);
  const scope = { clock, log: { warn: log, error: log } };
  const { db, close, crashed } = await openEmbedded(await lockEmbedded(disk.path), scope);
  let gaveUp = null;
  void crashed.then((error) => (gaveUp = error));
  const add = (name: string, bytes = 1) =>
    db.accord.create({ data: { name, value: randomBytes(bytes).toString("base64") } });
  await add("before");
  // As its upkeep does within a minute. Otherwise a recovery replays every migration, which takes room of its own.
  await db.$executeRaw`CHECKPOINT`;

  disk.fill();
  const failures = [await failureOf(add("too large for its table", 1_000_000))];
  await add("fits a page that is there");
  // The upkeep is due, and its checkpoint would stop the database.
  await clock.advance(60_000);
  for (let read = 0; read < 5; read++) expect(await db.accord.count()).toBe(2);
  expect(logged).toEqual([]);
  failures.push(await failureOf(db.$executeRaw`CHECKPOINT`));
  // From here on, the log needs a new file.
  disk.fill();
  await db.$executeRaw`SELECT pg_switch_wal()`;
  const lost = db.$transaction(async (tx) => {
    for (const name of ["half", "other half"]) await tx.accord.create({ data: { name, value: "" } });
  });
  failures.push(await failureOf(lost), await failureOf(add("while it is down")));
  expect(failures.map((error) => [isDiskFull(error), isBusy(error)])).toEqual(Array(4).fill([true, true]));

  disk.free();
  await clock.advance(3_000);
  await add("after");
  const rows = await db.accord.findMany({ orderBy: { name: "asc" } });
  expect(rows.map(({ name }) => name)).toEqual(["after", "before", "fits a page that is there"]);
  disk.fill();
  await close();
  expect(gaveUp).toBeNull();
});

test("words from a page are not taken for a full disk", () => {
  expect(isDiskFull(new Refusal("invalid_input", "The page says: No space left on device"))).toBe(false);
});

test.each([
  ['PANIC:  could not write to log file "000000010000000000000002" at offset 0, length 8192: Quota exceeded', true],
  ['could not extend file "base/5/16384": Disk quota exceeded', true],
  ["Could not send the file: 429 API quota exceeded", false],
  ["Feishu answered: quota exceeded", false],
])("only a disk's quota is a full disk: %s", (message, full) => {
  expect([isDiskFull(new Error(message)), isBusy(new Error(message))]).toEqual([full, full]);
});
