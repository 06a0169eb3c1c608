import { describe, expect, test } from "vitest";
import {
  hasData,
  LAST_DATA_YEAR,
  NO_DATES,
  OwnDates,
  OwnDatesInput,
  yearWithoutData,
} from "@/lib/features/rules/schedule/workdays";
import { describeIssues } from "@/lib/platform/issues";

describe("a person's own dates", () => {
  test.each([
    [["2027-10-03", "2027/10/1~2027/10/2"]],
    ["2027-10-03, 2027-10-01;2027-10-02\r\n2027-10-01"],
    ["\uFEFF２０２７／１０／１，２０２７．１０．２、20271003"],
    ["2027-10-01~2027-10-03"],
    ["2027-10-01 - 2027-10-03"],
    ["2027-10-01-2027-10-03"],
    ["2027-10-01 to 10-03"],
    ["2027/10/1-10/3"],
    ["2027.10.1—3"],
    ["2027年10月1日至3日"],
    ["2027 年 10 月 1 日（周五）至 3 日（周日）。"],
    ["2027年10月1日、2日和10月3号"],
  ])("are read from %j", (holidays) => {
    const own = OwnDatesInput.parse({ holidays });
    expect(own).toEqual({ holidays: ["2027-10-01", "2027-10-02", "2027-10-03"], workdays: [] });
    expect(OwnDatesInput.parse(OwnDates.parse(own))).toEqual(own);
  });

  test("may be none", () => {
    expect(OwnDatesInput.parse({ holidays: " ", workdays: [] })).toEqual(NO_DATES);
  });

  test.each([
    [{ holidays: "2027-10-01 2027-02-30" }, "2027-02-30"],
    [{ holidays: "10月1日" }, "10月1日"],
    [{ holidays: "2027-10-01 7" }, "7"],
    [{ workdays: ["国庆"] }, "国庆"],
    [{ holidays: "2027-10-07~2027-10-01" }, "2027-10-07~2027-10-01"],
    [{ holidays: "2027-01-01~9999-01-01" }, "1000"],
    [{ holidays: "2027-10-01 ".repeat(2_000) }, "20000"],
    [{ holidays: "2027-10-01~7", workdays: "2027/10/3" }, "2027-10-03"],
  ])("are refused by naming the fault (%#)", (input, piece) => {
    const words = describeIssues(OwnDatesInput.safeParse(input).error.issues);
    expect(words.en).toContain(piece);
    expect(words["zh-CN"]).toContain(piece);
  });
});

describe("a year without data", () => {
  const next = LAST_DATA_YEAR + 1;
  const own = { holidays: [`${next}-10-01`], workdays: [] };

  test("is one that neither the built-in data nor the person's dates reach", () => {
    expect(LAST_DATA_YEAR).toBeGreaterThanOrEqual(2026);
    expect([hasData(LAST_DATA_YEAR, NO_DATES), hasData(next, NO_DATES), hasData(next, own)]).toEqual([
      true,
      false,
      true,
    ]);
  });

  test.each([
    ["workdays", `${LAST_DATA_YEAR}-10-01`, NO_DATES, null],
    ["workdays", `${LAST_DATA_YEAR}-11-15`, NO_DATES, next],
    ["workdays", `${next}-12-15`, NO_DATES, next],
    ["workdays", `${LAST_DATA_YEAR}-11-15`, own, null],
    ["workdays", `${next}-12-15`, own, next + 1],
    ["weekdays", `${next}-06-01`, NO_DATES, null],
  ])("for %s on %s with %j is %s", (type, date, dates, year) => {
    expect(yearWithoutData({ type, time: "08:00", timezone: "Asia/Shanghai" }, new Date(date), dates)).toBe(year);
  });
});
