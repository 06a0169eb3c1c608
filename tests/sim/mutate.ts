import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { MUTANTS, type Mutant } from "./mutants";
import { playSeeds } from "./pool";
import type { Outcome } from "./simulate";

const SOURCE = ["inngest", "lib", "prisma", "tests", "package.json", "tsconfig.json"];

/** The mutant's file without its safeguard. Throws unless the patch fits in exactly one place. */
export function patched({ name, file, remove, put }: Mutant) {
  const pieces = readFileSync(file, "utf8").split(remove);
  if (pieces.length !== 2) throw new Error(`The patch for ${name} fits ${file} in ${pieces.length - 1} places`);
  return pieces.join(put);
}

/** The first seed at which the mutant's own check fails. Any other failure may be only a broken patch. */
async function hunt(copy: string, mutant: Mutant, seeds: number[]) {
  const caught: Outcome[] = [];
  const file = join(copy, mutant.file);
  const original = readFileSync(file);
  writeFileSync(file, patched(mutant));
  await playSeeds(copy, seeds, (outcome) => {
    if (outcome.violations.some(({ check }) => check === mutant.caughtBy)) caught.push(outcome);
    return caught.length === 0;
  });
  writeFileSync(file, original);
  return caught.sort((a, b) => a.seed - b.seed)[0];
}

/** Removes each safeguard in turn from a copy of the source. True if the simulator notices every time. */
export async function huntMutants(seeds: number[], mutants = MUTANTS) {
  for (const mutant of mutants) patched(mutant);
  const copy = mkdtempSync(join(tmpdir(), "errand-mutants-"));
  let survivors = 0;
  try {
    for (const path of SOURCE) cpSync(path, join(copy, path), { recursive: true });
    symlinkSync(resolve("node_modules"), join(copy, "node_modules"), "junction");
    for (const mutant of mutants) {
      const outcome = await hunt(copy, mutant, seeds);
      const found = outcome?.violations.find(({ check }) => check === mutant.caughtBy);
      if (found) console.log(`Without ${mutant.name}, seed ${outcome?.seed} fails "${found.check}": ${found.detail}`);
      else console.log(`Without ${mutant.name}, NO SEED fails "${mutant.caughtBy}"`);
      if (!found) survivors++;
    }
  } finally {
    rmSync(copy, { recursive: true, force: true });
  }
  console.log(`${mutants.length - survivors} of ${mutants.length} mutants were caught`);
  return survivors === 0;
}
