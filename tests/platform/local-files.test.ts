import { mkdir, readdir, readFile, symlink, utimes, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { later } from "@/lib/platform/clock";
import { sweepPartials } from "@/lib/platform/files/local";
import { testClock } from "../support/clock";
import { testFiles } from "../support/files";

test("files are written, listed in order, read and removed", async () => {
  const { files } = testFiles();
  expect(await files.list("")).toEqual([]);
  await files.write("w/b/深.txt", "深");
  await files.write("w/a.txt", new Uint8Array([1, 2]));
  expect(await files.list("w")).toMatchObject([
    { path: "a.txt", size: 2 },
    { path: "b/深.txt", size: 3 },
  ]);
  expect(String(await files.read("w/b/深.txt"))).toBe("深");
  expect([await files.read("w/b"), await files.stat("w/b"), await files.read("w/a.txt/x")]).toEqual([null, null, null]);
  await files.remove("w/b");
  await files.remove("w/never");
  expect(await files.list("")).toMatchObject([{ path: "w/a.txt" }]);
  await expect(files.remove("")).rejects.toThrow(/Name what to remove/);
});

test("overlapping writes and reads see only whole files, and leave nothing behind", async () => {
  const { files, root } = testFiles();
  const versions = [..."abcdef"].map((letter) => letter.repeat(600_000));
  const seen = await Promise.all(
    versions.map(async (version) => {
      await files.write("new/deep/f", version);
      return versions.includes(String(await files.read("new/deep/f")));
    }),
  );
  expect(seen).toEqual(versions.map(() => true));
  expect(await readdir(join(root, "new/deep"))).toEqual(["f"]);
});

test("a file and a folder cannot share a name, until the folder is empty", async () => {
  const { files } = testFiles();
  await files.write("a/b", "kept");
  await expect(files.write("a", "x")).rejects.toThrow(/"a" is a folder/);
  await expect(files.write("a/b/c", "x")).rejects.toThrow(/"b" is a file/);
  expect(String(await files.read("a/b"))).toBe("kept");
  await files.remove("a/b");
  await files.write("a", "x");
  expect(await files.stat("a")).toMatchObject({ path: "a", size: 1 });
});

test("the longest name can be written", async () => {
  const { files } = testFiles();
  await files.write("名".repeat(85), "x");
  expect(await files.list("")).toHaveLength(1);
});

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

test("of swaps from the same content one wins, and the others leave nothing behind", async () => {
  const { files, root } = testFiles();
  await files.write("f", "old");
  const won = await Promise.all([..."abcd"].map((text) => files.swap("f", Buffer.from("old"), Buffer.from(text))));
  expect([..."abcd"].filter((_, at) => won[at])).toEqual([String(await files.read("f"))]);
  expect(await files.swap("gone", Buffer.from(""), Buffer.from("new"))).toBe(false);
  expect(await readdir(root)).toEqual(["f"]);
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
