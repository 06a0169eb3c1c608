import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { MUTANTS } from "./mutants";
import { patched } from "./mutate";

test.for(MUTANTS)("the patch that removes $name still fits", (mutant) => {
  expect(patched(mutant)).not.toBe(readFileSync(mutant.file, "utf8"));
});

test("a patch that no longer fits is an error", () => {
  expect(() => patched({ ...MUTANTS[0], remove: "no such line" })).toThrow("in 0 places");
});
