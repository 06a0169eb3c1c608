import fc from "fast-check";
import { expect, test } from "vitest";
import { decideCatchUp } from "@/lib/features/rules/catch-up";
import { NO_DATES } from "@/lib/features/rules/schedule/workdays";

const MINUTE = 60_000;
const DAY = 1_440 * MINUTE;

/** Such as "01-04T08:00", in UTC in 2027. */
const at = (text: string | null) => text && new Date(`2027-${text}Z`);

const SCHEDULES = {
  daily: { type: "daily", time: "08:00", timezone: "UTC" },
  weekdays: { type: "weekdays", time: "08:00", timezone: "UTC" },
  weekly: { type: "weekly", days: [1], time: "08:00", timezone: "UTC" },
  once: { type: "once", at: "2027-01-04T08:00:00Z", timezone: "UTC" },
  berlin: { type: "daily", time: "09:00", timezone: "Europe/Berlin" },
};

// biome-ignore format: a table
test.each([
  // kind, schedule, due, now, then what is missed, run and next. 4 January is a Monday.
  ["check", "daily", "01-04T08:00", "01-04T07:59:59.999", [], null, "01-04T08:00"],
  ["check", "daily", "01-04T08:00", "01-04T08:00", [], "01-04T08:00", "01-05T08:00"],
  ["check", "daily", "01-04T08:00", "01-04T19:59:59.999", [], "01-04T08:00", "01-05T08:00"],
  ["check", "daily", "01-04T08:00", "01-04T20:00", ["01-04T08:00"], null, "01-05T08:00"],
  ["task", "daily", "01-04T08:00", "01-06T09:00", ["01-04T08:00", "01-05T08:00"], "01-06T08:00", "01-07T08:00"],
  ["task", "weekly", "01-04T08:00", "01-05T08:00", [], "01-04T08:00", "01-11T08:00"],
  ["task", "weekly", "01-04T08:00", "01-05T08:00:00.001", ["01-04T08:00"], null, "01-11T08:00"],
  // The interval is the one that follows: a Friday's is three days, and a Monday's one.
  ["check", "weekdays", "01-08T08:00", "01-09T07:00", [], "01-08T08:00", "01-11T08:00"],
  ["check", "weekdays", "01-04T08:00", "01-05T07:00", ["01-04T08:00"], null, "01-05T08:00"],
  // The clocks go forward that night, so half the interval is 11.5 hours.
  ["check", "berlin", "03-27T08:00", "03-27T19:29", [], "03-27T08:00", "03-28T07:00"],
  ["check", "berlin", "03-27T08:00", "03-27T19:30", ["03-27T08:00"], null, "03-28T07:00"],
  ["task", "once", "01-04T08:00", "01-05T08:00", [], "01-04T08:00", null],
  ["task", "once", "01-04T08:00", "01-05T08:01", ["01-04T08:00"], null, null],
  ["reminder", "once", "01-04T08:00", "12-31T08:00", [], "01-04T08:00", null],
  ["reminder", "weekly", "01-04T08:00", "01-11T07:59:59.999", [], "01-04T08:00", "01-11T08:00"],
  ["reminder", "weekly", "01-04T08:00", "01-11T08:00", ["01-04T08:00"], "01-11T08:00", "01-18T08:00"],
])("a %s on the %s schedule, due at %s and looked at on %s", (kind, name, due, now, missed, run, next) => {
  expect(decideCatchUp({ kind, schedule: SCHEDULES[name], dueAt: at(due) }, at(now), NO_DATES)).toEqual({
    missed: missed.map(at),
    run: at(run),
    next: at(next),
  });
});

test("the person's own holidays are not missed", () => {
  const schedule = { type: "workdays", time: "08:00", timezone: "UTC" } as const;
  const own = { holidays: ["2027-01-05"], workdays: [] };
  expect(decideCatchUp({ kind: "check", schedule, dueAt: at("01-04T08:00") }, at("01-06T08:00"), own)).toEqual({
    missed: [at("01-04T08:00")],
    run: at("01-06T08:00"),
    next: at("01-07T08:00"),
  });
});

test("after any outage, in bounded batches, each instant is settled once and only the latest may run", () => {
  const outages = fc.integer({ min: 15, max: 20_000 }).chain((minutes) => {
    const step = minutes * MINUTE;
    const edges = [0, step / 2 - 1, step / 2, DAY, DAY + 1, step - 1].filter((late) => late < step);
    return fc.record({
      minutes: fc.constant(minutes),
      kind: fc.constantFrom("reminder", "check", "task"),
      earlier: fc.oneof(fc.nat(3), fc.nat(700), fc.constantFrom(199, 200, 201, 400)),
      late: fc.oneof(fc.nat(step - 1), fc.constantFrom(...edges)),
    });
  });
  const property = fc.property(outages, ({ minutes, kind, earlier, late }) => {
    const from = at("01-04T08:00");
    const schedule = { type: "every", minutes, from: from.toISOString(), timezone: "Asia/Shanghai" } as const;
    const instant = (n: number) => from.getTime() + (n + 1) * minutes * MINUTE;
    const now = new Date(instant(earlier) + late);

    const settled = { missed: [], run: [] };
    let dueAt = new Date(instant(0));
    while (dueAt <= now) {
      const { missed, run, next } = decideCatchUp({ kind, schedule, dueAt }, now, NO_DATES);
      expect(missed.length).toBeLessThanOrEqual(200);
      expect(next.getTime()).toBeGreaterThan(dueAt.getTime());
      settled.missed.push(...missed.map(Number));
      if (run) settled.run.push(run.getTime());
      dueAt = next;
    }

    const runs = kind === "reminder" || (2 * late < minutes * MINUTE && late <= DAY);
    expect(settled).toEqual({
      missed: Array.from({ length: runs ? earlier : earlier + 1 }, (_, n) => instant(n)),
      run: runs ? [instant(earlier)] : [],
    });
    expect(dueAt.getTime()).toBe(instant(earlier + 1));
  });
  fc.assert(property, { seed: 60, numRuns: 500 });
});
