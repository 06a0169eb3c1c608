import { mkdir, readdir, readFile, symlink, utimes, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { later } from "@/lib/platform/clock";
import { sweepPartials } from "@/lib/platform/files/local";
import { testClock } from "../support/clock";
import { testFiles } from "../support/files";

test("no path and no link leads out", async () => {
  const { files, root, around } = testFiles();
  const other = join(around, "other");
  await mkdir(other);
  await writeFile(join(other, "note"), "untouched");
  await files.write("w/own", "x");
  await symlink(other, join(root, "w/folder"));
  await symlink(join(other, "note"), join(root, "w/file"));
  await symlink(join(other, "absent"), join(root, "w/dangling"));

  for (const path of ["../other/note", join(other, "note"), "w/file", "w/dangling", "w/folder", "w/folder/new/x"]) {
    for (const use of [files.read, files.stat, files.list, files.remove, (at: string) => files.write(at, "x")]) {
      await expect(use(path), path).rejects.toMatchObject({ name: "Refusal", code: "forbidden" });
    }
  }
  expect(await files.list("w")).toMatchObject([{ path: "own" }]);
  await files.remove("w");
  expect(await readdir(other)).toEqual(["note"]);
  expect(await readFile(join(other, "note"), "utf8")).toBe("untouched");
});

test("overlapping writes, and swaps that lose, leave nothing behind", async () => {
  const { files, root } = testFiles();
  await Promise.all([..."abcd"].map(() => files.write("new/f", "old")));
  await Promise.all([..."abcd"].map((text) => files.swap("new/f", Buffer.from("old"), Buffer.from(text))));
  expect(await readdir(join(root, "new"))).toEqual(["f"]);
});

test("what a crash left of a write is cleared, but not a write in progress", async () => {
  const { files, root } = testFiles();
  const clock = testClock();
  const [cut, underWay] = ["a", "b"].map((letter) => `.errand-${letter.repeat(16)}.partial`);
  for (const [name, ms] of [
    [cut, -1_000],
    [underWay, 3_599_000],
    ["kept.partial", -1_000],
  ]) {
    await files.write(`w/deep/${name}`, "x");
    await utimes(join(root, "w/deep", name), later(clock, ms), later(clock, ms));
  }
  onTestFinished(sweepPartials(root, { clock, log: console }));
  await clock.advance(3_600_000);
  await vi.waitFor(
    async () => expect((await readdir(join(root, "w/deep"))).sort()).toEqual([underWay, "kept.partial"]),
    10_000,
  );
});
