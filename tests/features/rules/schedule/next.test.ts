import { describe, expect, test } from "vitest";
import { firstRun, nextRuns, runsPerMonth } from "@/lib/features/rules/schedule/next";
import { resolveSchedule } from "@/lib/features/rules/schedule/schedule";
import { NO_DATES } from "@/lib/features/rules/schedule/workdays";
import { refusalOf } from "./refusal";

const cron = (expression) => ({ type: "cron", expression });
const daily = (time) => ({ type: "daily", time });

function runs(input, timezone, after, count, own = NO_DATES) {
  const now = new Date(`${after}Z`);
  const schedule = resolveSchedule(input, { now, timezone });
  return nextRuns(schedule, now, count, own).map((run) => run.toISOString().slice(0, 16));
}

describe("the next runs", () => {
  const NY = "America/New_York";
  test.each([
    ["follow the rule's zone", daily("13:00"), "Pacific/Auckland", "2027-01-04T12:00", "2027-01-05T00:00"],
    ["are strictly later", daily("08:00"), "UTC", "2027-01-04T08:00", "2027-01-05T08:00"],
    [
      "keep 09:00 in Berlin",
      cron("0 9 * * 1-5"),
      "Europe/Berlin",
      "2027-03-26T00:00",
      "2027-03-26T08:00 2027-03-29T07:00",
    ],
    ["fire a skipped 02:30 at 03:00", daily("02:30"), NY, "2027-03-14T00:00", "2027-03-14T07:00 2027-03-15T06:30"],
    ["fire a doubled 01:30 once", daily("01:30"), NY, "2027-11-07T00:00", "2027-11-07T05:30 2027-11-08T06:30"],
    ["merge on one instant", cron("0,30 2,3 * * *"), NY, "2027-03-14T00:00", "2027-03-14T07:00 2027-03-14T07:30"],
    ["fire a doubled list once", cron("30 1,2 * * *"), NY, "2027-11-07T00:00", "2027-11-07T05:30 2027-11-07T07:30"],
    ["fire a doubled range twice", cron("30 1-2 * * *"), NY, "2027-11-07T00:00", "2027-11-07T05:30 2027-11-07T06:30"],
    ["count hours as elapsed", { type: "once", in: "2 hours" }, NY, "2027-11-07T05:00", "2027-11-07T07:00"],
    ["count intervals as elapsed", { type: "every", minutes: 1_440 }, NY, "2027-11-06T12:00", "2027-11-07T12:00"],
    ["know names", cron("0 9 * feb-MAR Sat-Sun"), "UTC", "2027-01-01T00:00", "2027-02-06T09:00 2027-02-07T09:00"],
    ["know the last day", cron("0 9 L * *"), "UTC", "2028-02-01T00:00", "2028-02-29T09:00 2028-03-31T09:00"],
    ["know the last Friday", cron("0 9 * * FRIL"), "UTC", "2027-01-01T00:00", "2027-01-29T09:00"],
    ["know the second Wednesday", cron("0 9 ? * WED#2"), "UTC", "2027-01-01T00:00", "2027-01-13T09:00"],
    ["take the date or the weekday", cron("0 9 5 * 1"), "UTC", "2027-01-01T00:00", "2027-01-04T09:00 2027-01-05T09:00"],
    ["take a step from a number", cron("5/20 9 * * *"), "UTC", "2027-01-01T09:10", "2027-01-01T09:25"],
    ["skip short months", cron("0 9 31 * *"), "UTC", "2027-02-01T00:00", "2027-03-31T09:00"],
    ["find the rarest day", cron("0 9 * 2 1#5"), "UTC", "2072-03-01T00:00", "2112-02-29T09:00"],
  ])("%s", (_, input, timezone, after, expected) => {
    expect(runs(input, timezone, after, expected.split(" ").length).join(" ")).toBe(expected);
  });

  test("end with a schedule for once", () => {
    expect(runs({ type: "once", in: "1h" }, "UTC", "2027-01-01T00:00", 5)).toEqual(["2027-01-01T01:00"]);
  });

  test.each([
    ["skip holidays and keep make-up days", "2026-09-29T12:00", NO_DATES, "09-30 10-08 10-09 10-10 10-12"],
    [
      "yield to own dates",
      "2026-09-29T12:00",
      { holidays: ["2026-10-10"], workdays: ["2026-10-07"] },
      "09-30 10-07 10-08 10-09 10-12",
    ],
    ["are weekdays without data", "2099-09-29T12:00", NO_DATES, "09-30 10-01 10-02 10-05 10-06"],
  ])("on workdays %s", (_, after, own, expected) => {
    const all = runs({ type: "workdays", time: "08:00" }, "Asia/Shanghai", after, 5, own);
    expect(all.map((run) => run.slice(5, 10)).join(" ")).toBe(expected);
  });
});

const at = { now: new Date("2027-01-05T07:00:00Z"), timezone: "Asia/Shanghai" };

describe("the first run", () => {
  test("is the next one", () => {
    expect(firstRun(resolveSchedule(daily("05:00"), at), at.now, NO_DATES)).toEqual(new Date("2027-01-05T21:00Z"));
  });

  test.each([
    [{ type: "once", at: "2027-01-05 14:00" }, "14:00 is in the past", "14:00 已经过去了"],
    [{ type: "once", in: "0m" }, "15:00 is in the past", "已经过去了"],
    [cron("0 9 30 2 *"), "never fires", "永远不会触发"],
    [cron("0 9 31 4,6 *"), "never fires", "永远不会触发"],
  ])("of %j is refused with the cause and the present time", (input, en, zh) => {
    const { words } = refusalOf(() => firstRun(resolveSchedule(input, at), at.now, NO_DATES));
    expect(words.en).toContain(en);
    expect(words.en).toContain("It is now Tue 5 Jan 2027, 15:00 (Asia/Shanghai)");
    expect(words["zh-CN"]).toContain(zh);
    expect(words["zh-CN"]).toContain("现在是 2027年1月5日 周二 15:00（Asia/Shanghai）");
  });
});

test.each([
  [{ type: "once", in: "1h" }, 1],
  [daily("08:00"), 30.44],
  [{ type: "weekdays", time: "08:00" }, 21.74],
  [{ type: "weekly", days: [1], time: "08:00" }, 4.35],
  [{ type: "every", minutes: 60 }, 730.5],
  [cron("*/15 * * * *"), 2_922],
  [cron("0 9 1 * *"), 1],
  [cron("0 9 29 2 *"), 0.07],
  [cron("0 9 30 2 *"), 0],
])("%j runs %d times a month", (input, expected) => {
  expect(runsPerMonth(resolveSchedule(input, at), at.now, NO_DATES)).toBeCloseTo(expected, 2);
});
