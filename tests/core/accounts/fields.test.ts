import { expect, test } from "vitest";
import { z } from "zod";
import { Language, TimeOfDay, TimeZone, typedNumber, UserName } from "@/lib/core/accounts/fields";

const fields = { TimeOfDay, TimeZone, Language, UserName, number: typedNumber(z.number()) };

test.each([
  ["TimeOfDay", "8:00", "08:00"],
  ["TimeOfDay", "8：00", "08:00"],
  ["TimeOfDay", " ２２：３０ ", "22:30"],
  ["TimeOfDay", "08:00:00", "08:00"],
  ["TimeOfDay", "24:00", "00:00"],
  ["TimeZone", "asia/shanghai ", "Asia/Shanghai"],
  ["TimeZone", "America/New York", "America/New_York"],
  ["TimeZone", "Asia/Kolkata", "Asia/Kolkata"],
  ["Language", "zh_cn", "zh-CN"],
  ["Language", "en-GB", "en"],
  ["UserName", " 小明　", "小明"],
  ["number", "500,000", 500_000],
  ["number", "50万", 500_000],
  ["number", "1,5", 1.5],
  ["number", "４", 4],
  ["number", "$1.50", 1.5],
  ["number", "0。5", 0.5],
] as const)("%s reads %j as %j", (field, typed, value) => {
  expect(fields[field].parse(typed)).toBe(value);
});

test.each([
  ["TimeOfDay", "25:00"],
  ["TimeOfDay", "8:60"],
  ["TimeOfDay", "soon"],
  ["TimeZone", "Mars/Olympus"],
  ["TimeZone", "+08:00"],
  ["Language", "fr"],
  ["UserName", "  "],
  ["UserName", "a\nb"],
  ["number", ""],
  ["number", "1,5,0"],
  ["number", null],
] as const)("%s refuses %j", (field, typed) => {
  expect(fields[field].safeParse(typed).success).toBe(false);
});
