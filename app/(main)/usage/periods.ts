import { addMonths, DAY, dateText, startOfDay, wallAt } from "@/lib/platform/wall";

export const PERIODS = ["7d", "30d", "90d", "month", "last-month"] as const;
export type Period = (typeof PERIODS)[number];

/** Its first and last date, in the user's zone. */
export function datesOf(period: Period, now: Date, timezone: string): { from: string; to: string } {
  const today = startOfDay(wallAt(now.getTime(), timezone));
  const first = today - (new Date(today).getUTCDate() - 1) * DAY;
  if (period === "last-month") return { from: dateText(addMonths(first, -1)), to: dateText(first - DAY) };
  return {
    from: dateText(period === "month" ? first : today - (Number.parseInt(period, 10) - 1) * DAY),
    to: dateText(today),
  };
}
