import { expect, test } from "vitest";
import { datesOf } from "@/app/(main)/usage/periods";
import { daysOf } from "@/lib/features/usage/days";

/** The first of March in Shanghai, and still February in UTC. */
const NOW = new Date("2028-02-29T17:00:00Z");

test.each([
  ["7d", "2028-02-24", "2028-03-01"],
  ["90d", "2027-12-03", "2028-03-01"],
  ["month", "2028-03-01", "2028-03-01"],
  ["last-month", "2028-02-01", "2028-02-29"],
] as const)("the period %s is in the user's zone", (period, from, to) => {
  expect(datesOf(period, NOW, "Asia/Shanghai")).toEqual({ from, to });
});

test("days follow the zone's clock changes, also one that skips midnight", () => {
  const hours = (from: string, to: string, zone: string) =>
    daysOf({ from, to }, NOW, zone).edges.flatMap((edge, at, all) =>
      at > 0 ? (+edge - +all[at - 1]) / 3_600_000 : [],
    );
  expect(hours("2027-10-30", "2027-11-01", "Europe/Berlin")).toEqual([24, 25, 24]);
  expect(hours("2027-03-13", "2027-03-15", "America/Havana")).toEqual([24, 23, 24]);
});

test("the usual range is 30 days to today, and a backward or overlong one is refused", () => {
  const { dates } = daysOf({}, NOW, "Asia/Shanghai");
  expect([dates.length, dates[0], dates[29]]).toEqual([30, "2028-02-01", "2028-03-01"]);
  expect(daysOf({ from: "2028-01-01", to: "2028-12-31" }, NOW, "UTC").dates).toHaveLength(366);
  expect(() => daysOf({ from: "2028-01-01", to: "2029-01-01" }, NOW, "UTC")).toThrow("366 days");
  expect(() => daysOf({ from: "2028-03-02" }, NOW, "UTC")).toThrow("from: must not be later");
});
