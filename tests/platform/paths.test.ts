import { posix, win32 } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { isRefusal } from "@/lib/platform/errors";
import { inside, safeName, workspaceOf } from "@/lib/platform/files/paths";
import { isImage, mimeOf } from "@/lib/platform/files/types";

const SEEDED = { seed: 2026, numRuns: 2_000 };
const PIECES = [
  "..",
  ".",
  "/",
  "/",
  "../",
  "\\",
  "a",
  "报告",
  " ",
  "\0",
  "con",
  "C:",
  "%2e",
  "~",
  "\ud800",
  "😀",
  ".txt",
];
const awkward = fc.array(fc.constantFrom(...PIECES), { maxLength: 10 }).map((pieces) => pieces.join(""));

test.each([
  ["w", "./a", "w/a"],
  ["w", "a//b/", "w/a/b"],
  ["w", "a/../b", "w/b"],
  ["w", ".", "w"],
  ["", "价格 表.csv", "价格 表.csv"],
  ["", "..a/console.log", "..a/console.log"],
])("inside(%j, %j) is %j", (folder, path, place) => {
  expect(inside(folder, path)).toBe(place);
});

test.each([
  ["../a", /outside/],
  ["a/../../w/a", /outside/],
  ["/a", /outside/],
  ["C:/a", /outside/],
  ["a\\b", /backslash/],
  ["a\0", /control character/],
  ["a/NUL.txt", /reserved/],
  [".. /a", /reserved/],
  ["名".repeat(86), /255 bytes/],
  ["a/".repeat(500), /too long for a path/],
])("%j is refused with its cause", (path, cause) => {
  expect(() => inside("w", path)).toThrow(cause);
});

test("any path is refused or stays in its folder, as both Unix and Windows read it", () => {
  let accepted = 0;
  const property = fc.property(awkward, (path) => {
    let place: string;
    try {
      place = inside("w/x", path);
    } catch (error) {
      return isRefusal(error);
    }
    accepted++;
    expect(posix.resolve("/", place)).toBe(posix.resolve("/w/x", path));
    expect(`${win32.normalize(`D:/${place}`)}\\`).toMatch(/^D:\\w\\x\\/);
    return inside("", place) === place;
  });
  fc.assert(property, SEEDED);
  expect(accepted).toBeGreaterThan(300);
});

test("any name becomes one that can be stored, and stays so", () => {
  const names = fc.oneof(awkward, fc.string({ unit: "binary", maxLength: 300, size: "max" }));
  const property = fc.property(names, (name) => {
    const safe = safeName(name);
    expect(inside("", safe)).toBe(safe);
    expect(safe).not.toMatch(/^$|[/<>:"|?*]|[. ]$/);
  });
  fc.assert(property, SEEDED);
});

test.each([
  ["C:\\Users\\li\\报价 (1).xlsx", "报价 (1).xlsx"],
  ["../..", "file"],
  ["con.txt", "_con.txt"],
  [".env", ".env"],
  [`${"长".repeat(200)}.csv`, `${"长".repeat(65)}.csv`],
])("safeName(%j) is %j", (name, safe) => {
  expect(safeName(name)).toBe(safe);
});

test("different ids never share a workspace, whatever the disk makes of case", () => {
  const ids = ["a", "A", "..", "a/b", "con", "con_", "", "_41_"];
  const places = ids.map((id) => inside("", workspaceOf("u", id)).toLowerCase());
  expect(new Set(places).size).toBe(ids.length);
  expect(places.map((place) => place.split("/").length)).toEqual(ids.map(() => 3));
});

test("a type comes from the last extension alone", () => {
  expect(["a.CSV", "a.png/b", "a.constructor"].map(mimeOf)).toEqual([
    "text/csv",
    ...Array(2).fill("application/octet-stream"),
  ]);
  expect(["a.JPG", "a.webp", "a.svg", "a.png.html"].map(isImage)).toEqual([true, true, false, false]);
});
