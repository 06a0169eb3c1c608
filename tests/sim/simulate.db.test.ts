import { afterAll, expect, test } from "vitest";
import { openTestDatabase } from "../support/database";
import { replayOf } from "./report";
import { simulate } from "./simulate";

const { db, close } = await openTestDatabase();
afterAll(close);

test.for([1, 2, 3, 4])("seed %i keeps every promise", { timeout: 180_000 }, async (seed) => {
  const outcome = await simulate(db, seed);
  const failure = outcome.violations.length > 0 ? replayOf(outcome, await simulate(db, seed)) : undefined;
  expect(outcome.violations, failure).toEqual([]);
  expect(Object.keys(outcome.faults).length).toBeGreaterThan(0);
});

test("a seed gives the same trace again, whatever ran in between", { timeout: 180_000 }, async () => {
  const first = await simulate(db, 5);
  const other = await simulate(db, 6);
  const again = await simulate(db, 5);
  expect(again.trace).toEqual(first.trace);
  expect(again.hash).toBe(first.hash);
  expect(other.hash).not.toBe(first.hash);
});
