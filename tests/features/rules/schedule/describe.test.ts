import { expect, test } from "vitest";
import { describeInstant, describeSchedule } from "@/lib/features/rules/schedule/describe";

const timezone = "Asia/Shanghai";
const cron = (expression) => ({ type: "cron", expression });
const every = (minutes) => ({ type: "every", minutes, from: "2027-01-05T07:00:00.000Z" });

test.each([
  [{ type: "once", at: "2027-01-04T21:00:00.000Z" }, "Tue 5 Jan 2027, 05:00", "2027年1月5日 周二 05:00"],
  [{ type: "daily", time: "05:00" }, "Every day at 05:00", "每天 05:00"],
  [{ type: "weekdays", time: "08:00" }, "Every weekday at 08:00", "每个工作日 08:00"],
  [{ type: "workdays", time: "08:00" }, "Every official workday in China at 08:00", "每个法定工作日 08:00"],
  [
    { type: "weekly", days: [1, 3, 7], time: "18:00" },
    "Every Monday, Wednesday and Sunday at 18:00",
    "每周一、周三、周日 18:00",
  ],
  [every(90), "Every 90 minutes", "每 90 分钟"],
  [every(60), "Every hour", "每小时"],
  [every(1_440), "Every 24 hours", "每 24 小时"],
  [every(4_320), "Every 3 days", "每 3 天"],
  [cron("0 9 * * 1-5"), "Every weekday at 09:00", "每个工作日 09:00"],
  [cron("30 8,20 * * sun"), "Every Sunday at 08:30 and 20:30", "每周日 08:30、20:30"],
  [cron("*/15 * * * *"), "Every 15 minutes", "每 15 分钟"],
  [cron("0 * * * 6"), "Every Saturday, every hour", "每周六，每小时一次"],
  [cron("0 9-18 * * 1-5"), "Every weekday, every hour from 09:00 to 18:00", "每个工作日 09:00 至 18:00，每小时一次"],
  [cron("0 9 1,12,22 * *"), "On the 1st, 12th and 22nd of every month at 09:00", "每月 1、12、22 日 09:00"],
  [cron("0 9 L * ?"), "On the last day of every month at 09:00", "每月最后一天 09:00"],
  [cron("0 9 * * 5L"), "On the last Friday of every month at 09:00", "每月最后一个周五 09:00"],
  [cron("0 9 * 5 SUN#2"), "On the second Sunday of May at 09:00", "每年 5 月第二个周日 09:00"],
  [cron("0 4 1 7 *"), "On the 1st of July at 04:00", "每年 7 月 1 日 04:00"],
  [
    cron("0 9 1 * 1"),
    "On the 1st of every month at 09:00, and also every Monday at 09:00",
    "每月 1 日 09:00，以及每周一 09:00",
  ],
  [cron("0 9 1-7 * *"), "At 09:00, between day 1 and 7 of the month", "在09:00，限每月的 1 号至 7 号之间"],
])("%j reads as %s", (schedule, en, zh) => {
  expect(describeSchedule({ ...schedule, timezone }, "en")).toBe(`${en} (Asia/Shanghai)`);
  expect(describeSchedule({ ...schedule, timezone }, "zh-CN")).toBe(`${zh}（Asia/Shanghai）`);
});

test.each([
  ["Asia/Shanghai", "Tue 5 Jan 2027, 15:00", "2027年1月5日 周二 15:00"],
  ["Asia/Kathmandu", "Tue 5 Jan 2027, 12:45", "2027年1月5日 周二 12:45"],
  ["America/Los_Angeles", "Mon 4 Jan 2027, 23:00", "2027年1月4日 周一 23:00"],
])("an instant is shown as it is in %s", (zone, en, zh) => {
  const at = new Date("2027-01-05T07:00:30Z");
  expect([describeInstant(at, zone, "en"), describeInstant(at, zone, "zh-CN")]).toEqual([en, zh]);
});
