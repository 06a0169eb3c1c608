import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readReminder } from "@/lib/features/rules/schedule/remind";
import { resolveSchedule, Schedule, ScheduleInput } from "@/lib/features/rules/schedule/schedule";
import { isRefusal } from "@/lib/platform/errors";
import { refusalOf } from "./refusal";

const timezone = "Asia/Shanghai";
/** Wednesday 23 December 2026, 10:20 in Shanghai. */
const now = new Date("2026-12-23T10:20:00+08:00");

function read(typed, at = { now, timezone }) {
  const { schedule, text } = readReminder(typed, at);
  return { schedule: resolveSchedule(ScheduleInput.parse(schedule), at), text };
}

const shanghai = (local) => new Date(`${local.replace(" ", "T")}+08:00`);

describe("a reminder for one time", () => {
  test.each([
    ["明天下午3点 开会", "2026-12-24 15:00", "开会"],
    ["明天下午三点半开会", "2026-12-24 15:30", "开会"],
    ["明天 下午 3 点 15 分 开会", "2026-12-24 15:15", "开会"],
    ["明天下午三点十五开会", "2026-12-24 15:15", "开会"],
    ["明天下午3点一刻，开会", "2026-12-24 15:15", "开会"],
    ["明天八点零五出门", "2026-12-24 08:05", "出门"],
    ["明天8点30出门", "2026-12-24 08:30", "出门"],
    ["明天下午3：30开会", "2026-12-24 15:30", "开会"],
    ["明天下午3點 開會", "2026-12-24 15:00", "開會"],
    ["提醒我明天下午3点开会", "2026-12-24 15:00", "开会"],
    ["请在明天下午3点的时候提醒我开会", "2026-12-24 15:00", "开会"],
    ["明天提醒我下午3点开会", "2026-12-24 15:00", "开会"],
    ["明天9点提醒我10点开会", "2026-12-24 09:00", "10点开会"],
    ["开会 明天下午3点", "2026-12-24 15:00", "开会"],
    ["请假 明天9点", "2026-12-24 09:00", "请假"],
    ["半小时后 关火", "2026-12-23 10:50", "关火"],
    ["1个半小时后 关火", "2026-12-23 11:50", "关火"],
    ["两小时二十分钟以后关火", "2026-12-23 12:40", "关火"],
    ["过10分钟叫我起来", "2026-12-23 10:30", "起来"],
    ["一刻钟后出发", "2026-12-23 10:35", "出发"],
    ["3天后 还书", "2026-12-26 10:20", "还书"],
    ["3天后下午2点还书", "2026-12-26 14:00", "还书"],
    ["两个月后 复查", "2027-02-23 10:20", "复查"],
    ["下周一 9:00 周会", "2026-12-28 09:00", "周会"],
    ["下周的周二 交稿", "2026-12-29 09:00", "交稿"],
    ["下周五 交稿", "2027-01-01 09:00", "交稿"],
    ["下下周一 交稿", "2027-01-04 09:00", "交稿"],
    ["周五晚上8点 看电影", "2026-12-25 20:00", "看电影"],
    ["周五一起吃饭", "2026-12-25 09:00", "一起吃饭"],
    ["周三9点 例会", "2026-12-30 09:00", "例会"],
    ["周三11点 例会", "2026-12-23 11:00", "例会"],
    ["周一十点例会", "2026-12-28 10:00", "例会"],
    ["星期天中午 聚餐", "2026-12-27 12:00", "聚餐"],
    ["今晚10点 睡觉", "2026-12-23 22:00", "睡觉"],
    ["今晚1点 看球", "2026-12-24 01:00", "看球"],
    ["明早7点 跑步", "2026-12-24 07:00", "跑步"],
    ["后天 取快递", "2026-12-25 09:00", "取快递"],
    ["大后天早上 体检", "2026-12-26 08:00", "体检"],
    ["1月5日 10点 面试", "2027-01-05 10:00", "面试"],
    ["2027年1月5日 周二 15:00 面试", "2027-01-05 15:00", "面试"],
    ["十二月三十一号晚上八点跨年", "2026-12-31 20:00", "跨年"],
    ["2月29日 生日", "2028-02-29 09:00", "生日"],
    ["5号 交房租", "2027-01-05 09:00", "交房租"],
    ["下个月15号 还款", "2027-01-15 09:00", "还款"],
    ["月底 报销", "2026-12-31 09:00", "报销"],
    ["下个月底 报销", "2027-01-31 09:00", "报销"],
    ["中午12点 吃饭", "2026-12-23 12:00", "吃饭"],
    ["中午1点 午睡", "2026-12-23 13:00", "午睡"],
    ["凌晨1点 看球", "2026-12-24 01:00", "看球"],
    ["晚上12点 抢票", "2026-12-24 00:00", "抢票"],
    ["周五晚上12点 抢票", "2026-12-26 00:00", "抢票"],
    ["明天0点 抢票", "2026-12-24 00:00", "抢票"],
    ["3点 开会", "2026-12-23 15:00", "开会"],
    ["今天8点 开会", "2026-12-23 20:00", "开会"],
    ["８：００ 起床", "2026-12-24 08:00", "起床"],
    ["in 20 minutes tea", "2026-12-23 10:40", "tea"],
    ["tea in 20 min", "2026-12-23 10:40", "tea"],
    ["in 1h30m tea", "2026-12-23 11:50", "tea"],
    ["me in half an hour to stretch", "2026-12-23 10:50", "stretch"],
    ["in an hour and a half leave", "2026-12-23 11:50", "leave"],
    ["in 3 days at 5pm pay", "2026-12-26 17:00", "pay"],
    ["tomorrow 3pm call Bob", "2026-12-24 15:00", "call Bob"],
    ["me to call Bob at 5pm", "2026-12-23 17:00", "call Bob"],
    ["call Bob at 5", "2026-12-23 17:00", "call Bob"],
    ["call Bob at 5pm about the lease", "2026-12-23 17:00", "call Bob about the lease"],
    ["tomorrow call Bob at 5:30 p.m.", "2026-12-24 17:30", "call Bob"],
    ["call Bob, tomorrow at noon.", "2026-12-24 12:00", "call Bob"],
    ["at 8 tomorrow evening call Bob", "2026-12-24 20:00", "call Bob"],
    ["tonight at ten lock up", "2026-12-23 22:00", "lock up"],
    ["friday at midnight buy tickets", "2026-12-26 00:00", "buy tickets"],
    ["tomorrow 12am deploy", "2026-12-24 00:00", "deploy"],
    ["next monday 9am standup", "2026-12-28 09:00", "standup"],
    ["friday next week report", "2027-01-01 09:00", "report"],
    ["Jan 5 15:00 dentist", "2027-01-05 15:00", "dentist"],
    ["Tue 5 Jan 2027, 15:00 dentist", "2027-01-05 15:00", "dentist"],
    ["2027-01-05 15:00 dentist", "2027-01-05 15:00", "dentist"],
    ["2027-01-05T15:00 dentist", "2027-01-05 15:00", "dentist"],
    ["pay rent on the 1st", "2027-01-01 09:00", "pay rent"],
  ])("%s", (typed, local, text) => {
    expect(read(typed)).toEqual({ schedule: { type: "once", at: shanghai(local).toISOString(), timezone }, text });
  });

  test.each([
    ["明天8点 买3个苹果", "2026-12-24 08:00", "买3个苹果"],
    ["明天 买3个苹果", "2026-12-24 09:00", "买3个苹果"],
    ["明天8点 10个俯卧撑", "2026-12-24 08:00", "10个俯卧撑"],
    ["明天8点三明治", "2026-12-24 08:00", "三明治"],
    ["明天8点 5号楼开会", "2026-12-24 08:00", "5号楼开会"],
    ["明天下午 多喝一点水", "2026-12-24 15:00", "多喝一点水"],
    ["明天 下午茶", "2026-12-24 09:00", "下午茶"],
    ["明天9点 月底对账", "2026-12-24 09:00", "月底对账"],
    ["晚上8点 准备明天的材料", "2026-12-23 20:00", "准备明天的材料"],
    ["晚上8点 明天下午的会要准备", "2026-12-23 20:00", "明天下午的会要准备"],
    ["明天9点 每日站会", "2026-12-24 09:00", "每日站会"],
    ["take 2 pills at 9pm", "2026-12-23 21:00", "take 2 pills"],
    ["tomorrow take 2 pills", "2026-12-24 09:00", "take 2 pills"],
    ["in 20 minutes check the 5pm train", "2026-12-23 10:40", "check the 5pm train"],
    ["at 5pm make slides for Monday", "2026-12-23 17:00", "make slides for Monday"],
    ["8pm sun cream", "2026-12-23 20:00", "sun cream"],
    ["tomorrow 7am morning run", "2026-12-24 07:00", "morning run"],
    ["tomorrow 9am daily standup", "2026-12-24 09:00", "daily standup"],
    ["at 11 march with the band", "2026-12-23 11:00", "march with the band"],
    ["  明天　９点  买 ＡＢＣ，Ｘ２  份\n*别忘了* 🍎 ", "2026-12-24 09:00", "买 ＡＢＣ，Ｘ２  份\n*别忘了* 🍎"],
  ])("leaves the words of %j as they are", (typed, local, text) => {
    expect(read(typed)).toEqual({ schedule: { type: "once", at: shanghai(local).toISOString(), timezone }, text });
  });

  test("takes tonight at 1, said just after midnight, as within the hour", () => {
    const { schedule } = read("今晚1点 看球", { now: shanghai("2026-12-24 00:30"), timezone });
    expect(schedule.at).toBe(shanghai("2026-12-24 01:00").toISOString());
  });

  test("counts tomorrow from the person's date", () => {
    const { schedule } = read("tomorrow 3pm call", { now, timezone: "America/New_York" });
    expect(schedule.at).toBe("2026-12-23T20:00:00.000Z");
  });
});

describe("a reminder that repeats", () => {
  const from = now.toISOString();
  test.each([
    ["每天8点 喝水", { type: "daily", time: "08:00" }, "喝水"],
    ["每晚十点半 吃药", { type: "daily", time: "22:30" }, "吃药"],
    ["每天晚上12点 睡觉", { type: "daily", time: "00:00" }, "睡觉"],
    ["每个工作日 9:00 打卡", { type: "workdays", time: "09:00" }, "打卡"],
    ["周一到周五 9:00 打卡", { type: "weekdays", time: "09:00" }, "打卡"],
    ["每周一三五 18:00 健身", { type: "weekly", days: [1, 3, 5], time: "18:00" }, "健身"],
    ["每周二、周四晚上7点健身", { type: "weekly", days: [2, 4], time: "19:00" }, "健身"],
    ["每周一八点例会", { type: "weekly", days: [1], time: "08:00" }, "例会"],
    ["每周一8点例会", { type: "weekly", days: [1], time: "08:00" }, "例会"],
    ["每周一15:00例会", { type: "weekly", days: [1], time: "15:00" }, "例会"],
    ["每周五一起吃饭", { type: "weekly", days: [5], time: "09:00" }, "一起吃饭"],
    ["每周日晚上12点 备份", { type: "weekly", days: [1], time: "00:00" }, "备份"],
    ["每月1号 交房租", { type: "cron", expression: "0 9 1 * *" }, "交房租"],
    ["每月31号 还款", { type: "cron", expression: "0 9 L * *" }, "还款"],
    ["每月1号和15号下午3点 对账", { type: "cron", expression: "0 15 1,15 * *" }, "对账"],
    ["每月最后一天 18:30 报销", { type: "cron", expression: "30 18 L * *" }, "报销"],
    ["每年3月8日 买花", { type: "cron", expression: "0 9 8 3 *" }, "买花"],
    ["每2小时 喝水", { type: "every", minutes: 120, from }, "喝水"],
    ["每隔半小时站起来", { type: "every", minutes: 30, from }, "站起来"],
    ["every day at 8 take 2 pills", { type: "daily", time: "08:00" }, "take 2 pills"],
    ["take pills every evening at 8", { type: "daily", time: "20:00" }, "take pills"],
    ["every weekday 9am standup", { type: "weekdays", time: "09:00" }, "standup"],
    ["every monday bins", { type: "weekly", days: [1], time: "09:00" }, "bins"],
    ["every Mon, Wed and Fri at 6pm gym", { type: "weekly", days: [1, 3, 5], time: "18:00" }, "gym"],
    ["gym on tuesdays at 18:00", { type: "weekly", days: [2], time: "18:00" }, "gym"],
    ["on the 1st of every month pay rent", { type: "cron", expression: "0 9 1 * *" }, "pay rent"],
    ["me to drink water every 90 minutes", { type: "every", minutes: 90, from }, "drink water"],
  ])("%s", (typed, schedule, text) => {
    expect(read(typed)).toEqual({ schedule: { ...schedule, timezone }, text });
  });

  test("takes 工作日 outside China as Monday to Friday", () => {
    expect(read("每个工作日 9:00 打卡", { now, timezone: "Europe/Berlin" }).schedule.type).toBe("weekdays");
  });
});

describe("a refusal", () => {
  const cases = {
    "could not tell when": [
      ...[
        "",
        "开会",
        "买3个苹果",
        "take 2 pills",
        "sell AAPL at 20",
        "look at 10 options",
        "buy the 5pm ticket",
        "多吃一点",
      ],
      ...["十几分钟后 关火", "1-2小时后 关火", "下周 开会", "每周三次 健身", "每隔一天 浇花", "1/5 10:00 dentist"],
      ...["明天下午3点的会议", "every other monday bins", "in a few minutes tea", "in 1 hour 30 tea"],
    ],
    "What should I remind you of": ["明天下午3点", "in 20 minutes", "me to tomorrow", "明天8点提醒我。"],
    "what time today": ["今天 交报告", "this morning call"],
    "am or": ["明天3点 开会", "每天6点 吃饭", "tomorrow at 3:30 call", "8点 开会", "每周一三点例会"],
    "not a time of day": ["明天25点 开会", "明天8:75 开会", "上午15点 开会", "tomorrow 15am call", "明天凌晨 看球"],
    "which day": ["2月30日 开会", "2027-02-29 10:00 call", "1月5日 周一 开会", "next friday call"],
    "which time": [
      ...["每天8点和20点 吃药", "每天早上8点和晚上8点吃药", "明天下午3点到5点 开会", "every day at 8 and 20 pills"],
      ...[
        "明天下午3点前交报告",
        "明天8点5 开会",
        "每天三次 吃药",
        "每天早晚刷牙",
        "every hour from 9 to 5 stretch",
        "9am on christmas call",
        "every monday of june swim",
        "明天8点十字路口见",
        "明天8点差十分 出门",
        "明天 坐7点那班车",
        "两三个小时后 关火",
      ],
      ...["3pm call Bob tomorrow", "call Bob tomorrow about it at 5pm", "call Bob next week at 5pm"],
      ...["tomorrow 8 wake up", "tomorrow half past three call", "tomorrow after lunch call", "tomorrow at 8 30 go"],
      ...["tomorrow 3pm EST call", "2027-01-05 15:00+01:00 call", "明天下午3点开会，提前10分钟", "生日 农历 1月5日"],
      ...["tomorrow 8am take pills every day", "every day at 8 except Sunday run", "每2小时 9点开始喝水"],
      ...["in 20 minutes 5 min stretch", "tomorrow read John 10:16", "周一三五 18:00 健身", "明天 后天 开会"],
    ],
  };
  const rows = Object.entries(cases).flatMap(([cause, texts]) => texts.map((typed) => [typed, cause]));

  test.each(rows)("of %j says: %s", (typed, cause) => {
    const { words } = refusalOf(() => readReminder(typed, { now, timezone }));
    expect(words.en).toContain(cause);
    expect(words.en).toContain("/remind tomorrow 3pm call Bob");
    expect(words["zh-CN"]).toContain("/remind 明天下午3点 开会");
  });
});

test("long words are kept whole", () => {
  for (const filler of ["1", "一", "明天的", "a ", "in 1", ", "]) {
    const text = `x ${filler.repeat(3_900 / filler.length)}x`;
    expect(read(`tomorrow 3pm ${text}`).text).toBe(text);
  }
});

test("any mix of time words gives a schedule that can be stored, or a refusal", () => {
  const parts =
    "明天|下午|晚上|每|周|一|三|十|半|点|分|月|号|后|的|个|小时|年|3|12|9999|0|:|30| | |at |in |every |pm|may |day|开会";
  const typed = fc.array(fc.constantFrom(...parts.split("|")), { maxLength: 8 }).map((list) => `${list.join("")} tea`);
  fc.assert(
    fc.property(typed, (text) => {
      try {
        return Schedule.safeParse(read(text).schedule).success;
      } catch (error) {
        return isRefusal(error);
      }
    }),
    { seed: 1, numRuns: 3_000 },
  );
});
