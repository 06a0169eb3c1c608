import { describe, expect, test } from "vitest";
import { z } from "zod";
import { resolveSchedule, Schedule, ScheduleInput } from "@/lib/features/rules/schedule/schedule";
import { refusalOf } from "./refusal";

const timezone = "Asia/Shanghai";
const now = new Date("2027-01-05T10:00:00+08:00");
const resolve = (input, at = { now, timezone }) => resolveSchedule(ScheduleInput.parse(input), at);
const cron = (expression) => ({ type: "cron", expression });

describe("a schedule as it is typed", () => {
  test.each([
    [{ type: "daily", time: " ８：００ " }, { time: "08:00" }],
    [
      { type: "weekdays", time: "8 : 30", timezone: "america/new york" },
      { time: "08:30", timezone: "America/New_York" },
    ],
    [{ type: "workdays", time: "8:00", at: "", days: [], minutes: 0, from: null, timezone: " " }, { time: "08:00" }],
    [
      { type: "weekly", days: [5, "１", 5], time: "18:00" },
      { days: [1, 5], time: "18:00" },
    ],
    [
      { type: "every", minutes: "３０" },
      { minutes: 30, from: now.toISOString() },
    ],
    [
      { type: "every", minutes: 15, from: "2027-01-05 9:00" },
      { minutes: 15, from: "2027-01-05T01:00:00.000Z" },
    ],
    [cron(" ０　９， １８  ＊ * MON - fri "), { expression: "0 9,18 * * MON-fri" }],
    [{ type: "once", at: "2027-01-06", time: "8:00" }, { at: "2027-01-06T00:00:00.000Z" }],
    [{ type: "once", time: "15:00" }, { at: "2027-01-05T07:00:00.000Z" }],
  ])("%j is stored cleanly, and comes back unchanged", (input, fields) => {
    const schedule = resolve(input);
    expect(schedule).toEqual({ type: input.type, timezone, ...fields });
    expect(Schedule.parse(schedule)).toEqual(schedule);
    expect(resolve(schedule, { now: new Date(0), timezone: "UTC" })).toEqual(schedule);
  });

  test.each([
    ["2027-01-05T07:00:01.250Z", "2027-01-05T07:00:01.250Z"],
    ["2027-01-05T15:00:00-05:00", "2027-01-05T20:00Z"],
    ["2027-01-05t15:00+0530", "2027-01-05T09:30Z"],
    ["2027-01-05 15:00", "2027-01-05T07:00Z"],
    ["２０２７/1/5　 ８：００", "2027-01-05T00:00Z"],
    ["2027年1月5日 15:00", "2027-01-05T07:00Z"],
    ["2027-01-05 24:00", "2027-01-05T16:00Z"],
    ["2001-01-01 00:00", "2000-12-31T16:00Z"],
    ["10:01", "2027-01-05T02:01Z"],
    ["10:00", "2027-01-06T02:00Z"],
  ])("at %s is %s", (at, instant) => {
    expect(new Date(resolve({ type: "once", at }).at)).toEqual(new Date(instant));
  });

  test.each([
    ...["90 minutes", "1h30m", "1.5h", "PT1H30M", "１小时 ３０分", "一个半小时", "in 1 hour and 30 mins"].map((t) => [
      t,
      90,
    ]),
    ...[
      ["2h", 120],
      ["PT2H", 120],
      ["两个钟头后", 120],
      ["半小时", 30],
      ["half an hour", 30],
      ["30s", 0.5],
    ],
    ...[
      ["一百二十分钟", 120],
      ["1.5 days", 2_160],
      ["P1DT1M", 1_441],
      ["1 week", 10_080],
      ["P1M", 31 * 1_440],
    ],
  ])("in %s is %d minutes", (wait, minutes) => {
    expect(Date.parse(resolve({ type: "once", in: wait }).at) - now.getTime()).toBe(minutes * 60_000);
  });

  test.each([
    [{ in: "24h" }, "2027-03-14T17:00Z"],
    [{ in: "1 day" }, "2027-03-14T16:00Z"],
    [{ at: "2027-03-14 02:30" }, "2027-03-14T07:00Z"],
    [{ at: "2027-11-07 01:30" }, "2027-11-07T05:30Z"],
  ])("%j across a clock change is %s", (input, instant) => {
    const at = { now: new Date("2027-03-13T17:00Z"), timezone: "America/New_York" };
    expect(new Date(resolve({ type: "once", ...input }, at).at)).toEqual(new Date(instant));
  });

  test.each(["*/15 * * * *", "0,45 * * * *", "0,50 9 * * *", "0,50 */2 * * *", "0,55 0,23 * * 1,3", "0,55 0,23 1 * *"])(
    "%s keeps 15 minutes between runs",
    (expression) => {
      expect(resolve(cron(expression)).expression).toBe(expression);
    },
  );
});

describe("a bad schedule", () => {
  test.each([
    [{ type: "daily" }, /^time: .*needs a time/],
    [{ type: "daily", time: "25:00" }, /^time: "25:00"/],
    [{ type: "daily", time: "8:00", timezone: "Mars/Olympus" }, /^timezone: "Mars\/Olympus"/],
    [{ type: "weekly", time: "8:00", days: [] }, /^days: /],
    [{ type: "weekly", time: "8:00", days: [0] }, /^days: /],
    [{ type: "once" }, /^at: .*needs/],
    [{ type: "once", at: "2027-02-30 10:00" }, /^at: "2027-02-30 10:00"/],
    [{ type: "once", at: "2027-02-29T10:00:00Z" }, /^at: /],
    [{ type: "once", at: "2027-02-10 10:60" }, /^at: /],
    [{ type: "once", at: "2027-02-10" }, /^at: /],
    [{ type: "once", at: "15:00", in: "2h" }, /^in: .*not both/],
    ...["soon", "20", "-2h", "P", "半个月", "两三天"].map((wait) => [
      { type: "once", in: wait },
      /^in: .*not a duration/,
    ]),
    [{ type: "once", in: "9999999 years" }, /^in: .*100 years/],
    [{ type: "every" }, /^minutes: .*15/],
    [{ type: "every", minutes: 14 }, /^minutes: .*15/],
    [{ type: "every", minutes: 1e12 }, /^minutes: .*a year/],
    [{ type: "every", minutes: 15, from: "later" }, /^from: /],
    [{ type: "cron" }, /^expression: .*needs/],
    [cron("0 0 9 * * *"), /5 fields.*has 6/],
    [cron("@daily"), /5 fields/],
    [cron("60 9 * * *"), /"60" is not a valid minute/],
    [cron("*/0 9 * * *"), /valid minute/],
    [cron("0 9 15W * *"), /"15W" is not a valid day of the month/],
    [cron("0 9 * FOO *"), /valid month/],
    ...["8", "1#6", "1-5#2", "*,1", "L", "+1"].map((day) => [cron(`0 9 * * ${day}`), /valid day of the week/]),
    ...["* * * * *", "*/5 * * * *", "0,50 * * * *", "*/25 * * * *", "0,55 0,23 * * 0,1", "0,55 0,23 1,L * *"].map(
      (expression) => [cron(expression), /at least 15 minutes/],
    ),
  ])("%j is refused with its cause", (input, cause) => {
    const { words } = refusalOf(() => resolve(input));
    expect(words.en).toMatch(cause);
    expect(words["zh-CN"]).toMatch(words.en.includes("15 minutes") ? /15 分钟/ : /\p{Script=Han}/u);
  });

  test.each([
    {},
    { type: "hourly" },
    { type: "daily", time: "8:00", tz: "UTC" },
    { type: "every", minutes: 15.5 },
    null,
  ])("%j is not the shape of one", (input) => {
    expect(ScheduleInput.safeParse(input).success).toBe(false);
  });
});

test("models see one flat object that needs only its type", () => {
  const schema = z.toJSONSchema(z.object({ schedule: ScheduleInput }), { io: "input" });
  expect(schema.required).toEqual(["schedule"]);
  expect(schema.properties.schedule).toMatchObject({
    required: ["type"],
    description: expect.stringContaining("arithmetic"),
    properties: { minutes: { type: "integer" }, days: { items: { type: "integer" } } },
  });
  expect(JSON.stringify(schema)).not.toMatch(/anyOf|oneOf|allOf|\$ref/);
});
