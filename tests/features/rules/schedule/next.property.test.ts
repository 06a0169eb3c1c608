import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { nextAfter } from "@/lib/features/rules/schedule/next";
import { NO_DATES } from "@/lib/features/rules/schedule/workdays";
import { dueInstants, facts, watchClocks } from "./oracle";

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

/** The instant of a clock change, and how far the clocks move in minutes. */
const CHANGES: [string, string, number][] = [
  ["America/New_York", "2027-03-14T07:00Z", 60],
  ["America/New_York", "2027-11-07T06:00Z", -60],
  ["Europe/Berlin", "2027-03-28T01:00Z", 60],
  ["Europe/Berlin", "2027-10-31T01:00Z", -60],
  ["Australia/Lord_Howe", "2027-04-03T15:00Z", -30],
  ["Australia/Lord_Howe", "2027-10-02T15:30Z", 30],
  ["America/Santiago", "2024-04-07T03:00Z", -60],
  ["America/Santiago", "2024-09-08T04:00Z", 60],
  ["America/Havana", "2024-03-10T05:00Z", 60],
  ["America/Havana", "2024-11-03T05:00Z", -60],
  ["Pacific/Apia", "2011-12-30T10:00Z", 1_440],
  ["Asia/Shanghai", "1991-09-14T17:00Z", -60],
  ["Asia/Shanghai", "2028-02-29T16:00Z", 0],
];

const NAMES = ["", "MON", "tue", "Wed", "THU", "fri", "SAT", "SUN"];
const two = (number) => String(number).padStart(2, "0");
const between = (min, max) => fc.integer({ min, max });
const some = (values) => fc.uniqueArray(values, { minLength: 1, maxLength: 3 });
const hours = fc.oneof(fc.constantFrom(23, 0, 1, 2, 3), fc.constantFrom(0, 1, 2), between(0, 23));
const minutes = fc.oneof(fc.constantFrom(0, 15, 30, 45, 59), between(0, 59));

/* Each cron field is made together with its meaning, so the oracle parses nothing. */
const any = fc.constant({ text: "*", has: () => true });
const list = (values) =>
  some(values).map((all) => ({ text: all.join(","), has: (value) => all.includes(value), fixed: true }));
const range = (values) =>
  fc.tuple(values, values).map((ends) => {
    const [low, high] = [Math.min(...ends), Math.max(...ends)];
    return { text: `${low}-${high}`, has: (value) => value >= low && value <= high };
  });
const step = (...sizes) => fc.constantFrom(...sizes).map((size) => ({ text: `*/${size}`, has: (n) => n % size === 0 }));
const of = (fact, field) => field.map(({ text, has }) => ({ text, has: (day) => has(day[fact]) }));

function crons(near) {
  const dates = fc.oneof(
    { arbitrary: any, weight: 3 },
    of("day", list(fc.constantFrom(...near.map((day) => day.day)))),
    fc.constant({ text: "L", has: (day) => day.lastDay }),
  );
  const weekdays = fc.oneof(
    { arbitrary: any, weight: 4 },
    of("weekday", fc.oneof(list(between(1, 7)), range(between(1, 7)))),
    between(1, 7).map((n) => ({ text: NAMES[n], has: (day) => day.weekday === n })),
    between(1, 7).map((n) => ({ text: `${n % 7}L`, has: (day) => day.weekday === n && day.lastWeek })),
    fc.tuple(between(1, 7), between(1, 5)).map(([n, nth]) => ({
      text: `${n}#${nth}`,
      has: (day) => day.weekday === n && Math.ceil(day.day / 7) === nth,
    })),
  );
  const months = fc.oneof(any, of("month", list(fc.constantFrom(6, ...near.map((day) => day.month)))));
  return fc
    .tuple(
      fc.oneof(list(minutes), list(minutes), step(15, 20, 30)),
      fc.oneof(list(hours), list(hours), any, range(hours), step(2, 3)),
      dates,
      months,
      weekdays,
    )
    .map((fields) => {
      const [minute, hour, date, month, weekday] = fields;
      const either = date.text !== "*" && weekday.text !== "*";
      return {
        schedule: { type: "cron", expression: fields.map((field) => field.text).join(" ") },
        at: (h, m) => hour.has(h) && minute.has(m),
        on: (day) => month.has(day) && (either ? date.has(day) || weekday.has(day) : date.has(day) && weekday.has(day)),
        twice: !(minute.fixed && hour.fixed),
      };
    });
}

function atOneTime(kinds) {
  return fc.tuple(kinds, hours, minutes).map(([kind, hour, minute]) => ({
    ...kind,
    schedule: { ...kind.schedule, time: `${two(hour)}:${two(minute)}` },
    at: (h, m) => h === hour && m === minute,
  }));
}

describe.each(CHANGES)("in %s around %s", (timezone, instant, moved) => {
  const change = Date.parse(instant);
  const end = change + 3 * DAY;
  const clocks = watchClocks(timezone, change - 2 * DAY, end);
  const near = [-3, -2, -1, 0, 1, 2, 3, 4].map((days) => facts(change + days * DAY));
  const afters = fc
    .tuple(fc.oneof(between(-150, 150), between(-2_000, 2_000)), fc.constantFrom(0, 0, -1, 1, 30_000))
    .map(([minute, extra]) => change + minute * MINUTE + extra);

  function check(cases, numRuns, dueOf = (wanted) => dueInstants(clocks, wanted)) {
    const property = fc.property(cases, fc.array(afters, { minLength: 4, maxLength: 4 }), (wanted, starts) => {
      const due = dueOf(wanted);
      for (const after of [...starts, ...due.filter((at) => Math.abs(at - change) < 3 * HOUR)]) {
        const next = nextAfter({ ...wanted.schedule, timezone }, new Date(after), wanted.own ?? NO_DATES);
        const seen = next && next.getTime() < end ? next.getTime() : undefined;
        expect(seen).toBe(due.find((at) => at > after));
      }
    });
    fc.assert(property, { seed: change / HOUR, numRuns });
  }

  test("the clocks move as stated", () => {
    const index = clocks.findIndex(({ at }) => at === change);
    expect((clocks[index].shown - clocks[index - 1].shown) / MINUTE - 1).toBe(moved);
  });

  test("daily, weekdays and weekly agree with the oracle", () => {
    const kinds = fc.oneof(
      fc.constant({ schedule: { type: "daily" }, on: () => true }),
      fc.constant({ schedule: { type: "weekdays" }, on: (day) => day.weekday < 6 }),
      some(between(1, 7)).map((days) => ({
        schedule: { type: "weekly", days },
        on: (day) => days.includes(day.weekday),
      })),
    );
    check(atOneTime(kinds), 80);
  });

  test("workdays agree with the oracle", () => {
    const dates = near.map((day) => day.date);
    const kinds = fc.subarray(dates).map((workdays) => ({
      schedule: { type: "workdays" },
      own: { workdays, holidays: dates.filter((date) => !workdays.includes(date)) },
      on: (day) => workdays.includes(day.date),
    }));
    check(atOneTime(kinds), 25);
  });

  test("cron agrees with the oracle", () => {
    check(crons(near), 120);
  });

  test("once and every agree with the oracle", () => {
    const cases = fc.tuple(fc.boolean(), between(-2_000, 2_000), between(15, 1_500)).map(([once, offset, minutes]) => {
      const from = change + offset * MINUTE;
      const text = new Date(from).toISOString();
      return once
        ? { schedule: { type: "once", at: text }, is: (at) => at === from }
        : {
            schedule: { type: "every", minutes, from: text },
            is: (at) => at >= from && !((at - from) % (minutes * MINUTE)),
          };
    });
    check(cases, 20, ({ is }) => clocks.map(({ at }) => at).filter(is));
  });
});
