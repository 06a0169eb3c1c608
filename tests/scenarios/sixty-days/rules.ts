/* The rules of the sixty days, each with its due instants. Nothing here shares code with the source. */
import { dueInstants, watchClocks } from "../../features/rules/schedule/oracle";

export const SECOND = 1_000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** Sydney's clocks go forward on 4 October, Berlin's back on the 25th, and New York's back on 1 November. */
export const START = Date.parse("2026-09-10T00:00Z");
export const END = START + 60 * DAY;
/** Far enough to know the interval after the last instant, wherever that matters. */
const HORIZON = END + 3 * DAY;

const [SHANGHAI, SYDNEY, BERLIN, NEW_YORK] = ["Asia/Shanghai", "Australia/Sydney", "Europe/Berlin", "America/New_York"];

/** These zones change their clocks on the hour, so one reading serves for sixty minutes. */
function clocksOf(zone: string) {
  const hours = Array.from({ length: (HORIZON - START) / HOUR }, (_, n) => START + n * HOUR);
  return hours
    .flatMap((hour) => watchClocks(zone, hour, hour + MINUTE))
    .flatMap(({ at, shown }) =>
      Array.from({ length: 60 }, (_, n) => ({ at: at + n * MINUTE, shown: shown + n * MINUTE })),
    )
    .slice(1);
}
const clocks = Object.fromEntries([SHANGHAI, SYDNEY, BERLIN, NEW_YORK].map((zone) => [zone, clocksOf(zone)]));

const inChinaHoliday = ({ month, day }) => (month === 9 && day >= 25 && day <= 27) || (month === 10 && day <= 7);
const isWorkday = (on) => ["2026-09-20", "2026-10-10"].includes(on.date) || (on.weekday <= 5 && !inChinaHoliday(on));
const inMidOctober = ({ month, day }) => month === 10 && day >= 12 && day <= 15;

function fixed(schedule, timezone, time, on) {
  const [hour, minute] = time.split(":").map(Number);
  const instants = dueInstants(clocks[timezone], { at: (h, m) => h === hour && m === minute, on });
  return { schedule: { ...schedule, timezone, ...(schedule.type !== "cron" && { time }) }, instants };
}

function stepped(expression, timezone, at, on) {
  const instants = dueInstants(clocks[timezone], { at, on, twice: true });
  return { schedule: { type: "cron", expression, timezone }, instants };
}

function every(minutes, timezone) {
  const length = Math.floor((HORIZON - START) / (minutes * MINUTE));
  const instants = Array.from({ length }, (_, n) => START + (n + 1) * minutes * MINUTE);
  return { schedule: { type: "every", minutes, timezone }, instants };
}

const once = (at, timezone, utc) => ({ schedule: { type: "once", at, timezone }, instants: [Date.parse(utc)] });
const cron = (expression) => ({ type: "cron", expression });
const always = () => true;

export type SimRule = {
  /** Its words, which mark its model requests and its messages too. */
  text: string;
  kind: "reminder" | "check" | "task";
  schedule: object;
  instants: number[];
  observes?: boolean;
  /** A check that watches the price page, or one that never finds anything. */
  watches?: boolean;
  quiet?: boolean;
};

const ofKind = (kind, rules: Record<string, object>) =>
  Object.entries(rules).map(([name, rule]) => ({ text: `${kind}-${name}.`, kind, ...rule }) as SimRule);

export const RULES: SimRule[] = [
  ...ofKind("reminder", {
    gap: fixed({ type: "weekly", days: [6, 7] }, SYDNEY, "02:30", ({ weekday }) => weekday >= 6),
    workdays: fixed({ type: "workdays" }, SHANGHAI, "08:30", isWorkday),
    weekdays: fixed({ type: "weekdays" }, SHANGHAI, "08:30", ({ weekday }) => weekday <= 5),
    sundays: fixed({ type: "weekly", days: [7] }, NEW_YORK, "01:30", ({ weekday }) => weekday === 7),
    rent: fixed(cron("0 18 L * *"), BERLIN, "18:00", ({ lastDay }) => lastDay),
    often: stepped("*/15 * 12-15 OCT *", SHANGHAI, (_, minute) => minute % 15 === 0, inMidOctober),
    missed: once("2026-10-13 09:00", SHANGHAI, "2026-10-13T01:00Z"),
    trial: { ...every(8_660, BERLIN), observes: true },
  }),
  ...ofKind("check", {
    price: { ...fixed({ type: "daily" }, BERLIN, "02:30", always), watches: true },
    quiet: { ...fixed({ type: "weekly", days: [3] }, SHANGHAI, "08:30", ({ weekday }) => weekday === 3), quiet: true },
    news: every(4_330, NEW_YORK),
    often: {
      ...stepped("*/20 * 12-15 10 *", SHANGHAI, (_, minute) => minute % 20 === 0, inMidOctober),
      watches: true,
    },
    night: stepped(
      "*/30 1 1 11 *",
      NEW_YORK,
      (hour, minute) => hour === 1 && minute % 30 === 0,
      ({ date }) => date === "2026-11-01",
    ),
    missed: once("2026-10-13 09:00", BERLIN, "2026-10-13T07:00Z"),
  }),
  ...ofKind("task", {
    weekly: fixed({ type: "weekly", days: [1, 2] }, SHANGHAI, "08:30", ({ weekday }) => weekday <= 2),
    monthly: fixed(cron("0 10 * * FRI#2"), SYDNEY, "10:00", ({ weekday, day }) => weekday === 5 && day > 7 && day < 15),
    twice: stepped(
      "30 8,20 3 11 *",
      SHANGHAI,
      (hour, minute) => hour % 12 === 8 && minute === 30,
      ({ date }) => date === "2026-11-03",
    ),
    digest: every(7_000, SYDNEY),
    late: once("2026-10-15 09:00", SHANGHAI, "2026-10-15T01:00Z"),
  }),
];
