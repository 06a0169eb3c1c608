import { afterAll, expect, test } from "vitest";
import { openTestDatabase } from "../support/database";
import { asksForReply, isCatchUp } from "./features/seen";
import { replayOf } from "./report";
import { silentWeek, WEEK_SEED } from "./silent-week";
import { simulate } from "./simulate";

const { db, close } = await openTestDatabase();
afterAll(close);

test.for([1, 2, 4, 20, 25, 56, 28])("seed %i keeps every promise", { timeout: 180_000 }, async (seed) => {
  const outcome = await simulate(db, seed);
  const failure = outcome.violations.length > 0 ? replayOf(outcome, await simulate(db, seed)) : undefined;
  expect(outcome.violations, failure).toEqual([]);
  expect(Object.keys(outcome.faults).length).toBeGreaterThan(0);
});

test("a member who joins by code, meets the cap and is disabled keeps them too", { timeout: 180_000 }, async () => {
  const outcome = await simulate(db, 10);
  const failure = outcome.violations.length > 0 ? replayOf(outcome, await simulate(db, 10)) : undefined;
  expect(outcome.violations, failure).toEqual([]);
  expect(Object.keys(outcome.reached)).toEqual(
    expect.arrayContaining(["calls that reach a cap", "notices to a disabled member"]),
  );
});

test.for([
  { seed: 53, about: "conversations under a hook", reaches: ["messages blocked", "deleted messages"] },
  { seed: 29, about: "MCP both ways", reaches: ["bookings after a question", "keys repeated"] },
])("a seed of $about keeps them too", { timeout: 180_000 }, async ({ seed, reaches }) => {
  const outcome = await simulate(db, seed);
  const failure = outcome.violations.length > 0 ? replayOf(outcome, await simulate(db, seed)) : undefined;
  expect(outcome.violations, failure).toEqual([]);
  expect(Object.keys(outcome.reached)).toEqual(expect.arrayContaining(reaches));
});

test("a seed of weeks keeps them too, and gives the same trace whatever ran in between", {
  timeout: 180_000,
}, async () => {
  const first = await simulate(db, 3);
  const other = await simulate(db, 5);
  const again = await simulate(db, 3);
  expect(first.violations, replayOf(first, again)).toEqual([]);
  expect(first.reached["pushes outside quiet hours"]).toBeGreaterThan(0);
  expect(again.trace).toEqual(first.trace);
  expect(again.hash).toBe(first.hash);
  expect(other.hash).not.toBe(first.hash);
});

test("a week with two silent days, three rules and a crash loses nothing, doubles nothing and keeps to the window", {
  timeout: 180_000,
}, async () => {
  const week = silentWeek();
  const { violations, reached } = await simulate(db, WEEK_SEED, week);
  const { shown, attempts } = week.phone();
  const days = (some: typeof shown) => some.map(({ at }) => Math.floor((at - shown[0].at) / 86_400_000 + 0.25));
  const count = (pattern: RegExp) => shown.flatMap(({ text }) => text.match(pattern) ?? []).length;

  expect(violations).toEqual([]);
  expect(attempts.filter(({ cure }) => cure)).toEqual([]);
  expect(reached).toMatchObject({ "firings sent": 21, "messages for a phone unknown": 1 });
  // Of the two reminders that could not go, the first gave way to the second.
  expect([/ann001 look/g, /Finding \w+ of ann002/g, /Result 1 of ann003/g].map(count)).toEqual([6, 7, 7]);
  expect(days(shown.filter(asksForReply))).toEqual([1, 2, 5, 6]);
  expect(days(shown.filter(isCatchUp))).toEqual([4]);
  expect(days(shown)).not.toContain(3);
  // Each "ok" had no reply.
  expect(count(/Noted/g)).toBe(2);
});
