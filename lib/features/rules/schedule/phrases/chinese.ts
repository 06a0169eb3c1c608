import { DURATION } from "@/lib/features/rules/schedule/duration";
import { NUMERAL, readNumeral } from "@/lib/features/rules/schedule/numerals";
import {
  daysThrough,
  everyInterval,
  everyMonthOn,
  everyWeekOn,
  everyWorkday,
  inDays,
  onDate,
  onDayOfMonth,
  onWeekday,
  yearOf,
} from "./days";
import { type Period, type Saying, saying } from "./said";

const DAYS_AHEAD: Record<string, number> = { 今: 0, 明: 1, 后: 2, 大后: 3, 大大后: 4 };
const PERIODS: [string, Period][] = [
  ["凌晨", "dawn"],
  ["一?大?早上|早晨|清晨|一大?早", "early"],
  ["上午", "morning"],
  ["中午|正午", "noon"],
  ["下午(?!茶)", "afternoon"],
  ["傍晚", "dusk"],
  ["晚上|晚间|夜里|夜间|深夜|半夜|午夜", "night"],
];

const WEEK = "(?:周|星期|礼拜)";
const WEEKDAY = "[一二三四五六日天1-7]";
const HOUR = `${NUMERAL} ?[点时:]`;
/** Where a word would be ambiguous if more letters followed: 每周五一起吃饭, 5号电池. */
const ENDS = `(?=$|[ ,.。、;!的\\d]|[早晚]|[上中下]午|凌晨|傍晚|提醒|${HOUR})`;
const MEASURE = "[个件次条块元片粒颗杯瓶份本张只位名人天号楼层斤克页点%]|分钟|公[里斤]|毫[升克]|小时";
const MINUTES = `(半(?!个|小时|天)|[一三13]刻)| ?(${NUMERAL}) ?分(?![钟享析配类])|(\\d\\d(?!\\d)|[零〇][一二三四五六七八九]|(?!十[^一二三四五六七八九 ,])[二三四五]?十[一二三四五六七八九]?(?![一二三四五六七八九]))(?!${MEASURE})`;

function number(text = ""): number {
  return readNumeral(text);
}

function weekday(sign = ""): number {
  return "日天".includes(sign) ? 7 : number(sign);
}

function weekdays(text = ""): number[] {
  return (text.match(new RegExp(WEEKDAY, "g")) ?? []).map(weekday);
}

/** 这 and 本 are 0, and each 下 is one more. */
function ahead(text: string | undefined): number | null {
  return text === undefined ? null : text.split("下").length - 1;
}

export const CHINESE: Saying[] = [
  saying(`(?:再?过 ?)?(${DURATION}) ?[之以]?后|再?过 ?(${DURATION})`, (groups) => ({ wait: groups.find(Boolean) })),

  saying("(今|明|大{0,2}后)[天日]", ([day = ""], here) => inDays(DAYS_AHEAD[day] ?? 0, here)),
  saying("(今|明)(?:([早晨])上?|晚上?|夜)", ([day = "", early], here) => ({
    ...inDays(DAYS_AHEAD[day] ?? 0, here),
    period: early ? "early" : "night",
  })),
  saying(`(?:(这|本|下{1,2})个?(?:${WEEK}[的 ]?)?)?${WEEK}(${WEEKDAY})`, ([week, day], here) =>
    onWeekday(weekday(day), ahead(week), here),
  ),
  saying(
    `(?:(\\d{4}) ?年 ?|([今明])年 ?)?(${NUMERAL}) ?月 ?(${NUMERAL})(?: ?[日号]|(?= |$))`,
    ([year, near, month, day], here) => {
      const named = near ? yearOf(here) + (DAYS_AHEAD[near] ?? 0) : null;
      return onDate(year ? Number(year) : named, number(month), number(day), here);
    },
  ),
  saying(`(这|本|下{1,2})个?月 ?(${NUMERAL}) ?[日号]`, ([month, day], here) =>
    onDayOfMonth(number(day), ahead(month), here),
  ),
  saying(`(${NUMERAL}) ?[日号]${ENDS}`, ([day], here) => onDayOfMonth(number(day), null, here)),
  saying("(?:(这|本|下{1,2})个?月?)?月(?:底|末|最后一天)", ([month], here) => onDayOfMonth("last", ahead(month), here)),

  saying("每一?天|每日|天天", () => ({ repeat: { type: "daily" } })),
  saying("每(?:(早)上?|晚上?)", ([early]) => ({ repeat: { type: "daily" }, period: early ? "early" : "night" })),
  saying(`每个?(法定)?工作日|(法定)?工作日${ENDS}`, (legal, here) =>
    legal.some(Boolean) ? { repeat: { type: "workdays" } } : everyWorkday(here),
  ),
  saying("每个?周末", () => everyWeekOn([6, 7])),
  saying(`(?:每个?)?${WEEK}(${WEEKDAY}) ?[到至~-] ?${WEEK}?(${WEEKDAY})`, ([first, last]) =>
    everyWeekOn(daysThrough(weekday(first), weekday(last))),
  ),
  saying(`每个?${WEEK}的?${WEEK}?(${WEEKDAY})(?![次遍])`, ([day]) => everyWeekOn([weekday(day)])),
  saying(
    `每个?${WEEK}(${WEEKDAY}(?:(?:[、,和及/] ?| ?(?=${WEEK}))?${WEEK}?${WEEKDAY}(?! ?[点时:])){1,6})${ENDS}`,
    ([days]) => everyWeekOn(weekdays(days)),
  ),
  saying(`每个?月的? ?((?:${NUMERAL} ?[日号]?[、,和] ?){0,9}${NUMERAL}) ?[日号]`, ([days = ""]) =>
    everyMonthOn((days.match(new RegExp(NUMERAL, "g")) ?? []).map(number).join(",")),
  ),
  saying("每个?月的?(?:月?[底末]|最后一天)", () => everyMonthOn("L")),
  saying(`每年的? ?(${NUMERAL}) ?月 ?(${NUMERAL}) ?[日号]`, ([month, day]) => everyMonthOn(number(day), number(month))),
  saying("每个?小时", () => everyInterval("1h")),
  // 每隔一天 is every second day to some and every day to others.
  saying(`每(?:隔(?! ?${NUMERAL} ?个?(?:天|${WEEK})))? ?(${DURATION})`, ([text = ""]) => everyInterval(text)),

  ...PERIODS.map(([names, period]) => saying(names, () => ({ period }))),
  saying(`(?:(早)|晚)(?= ?${HOUR})`, ([early]) => ({ period: early ? "early" : "night" })),
  saying(`(${NUMERAL}) ?[点时](?:${MINUTES})?[钟整]?`, ([hour = "", part, counted, bare]) => {
    const minute = part ? (part === "半" ? 30 : number(part[0]) * 15) : number(counted ?? bare);
    return { clock: { hour: number(hour), minute, form: hour.startsWith("0") ? "24h" : "spoken" } };
  }),
];
