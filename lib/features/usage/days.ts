import { raw, type Sql, sql } from "@/lib/platform/db/sql";
import { Refusal } from "@/lib/platform/errors";
import { DAY, dateText, instantsAt, startOfDay, wallAt } from "@/lib/platform/wall";

const USUAL_DAYS = 30;
const MOST_DAYS = 366;

/** `edges` are the instants at which each of `dates` begins, and then that at which the last ends. */
export type Days = { dates: string[]; edges: Date[] };

/** Both dates are included. The default is the 30 days that end today. */
export function daysOf({ from, to }: { from?: string; to?: string }, now: Date, timezone: string): Days {
  const last = to ? Date.parse(to) : startOfDay(wallAt(now.getTime(), timezone));
  const first = from ? Date.parse(from) : last - (USUAL_DAYS - 1) * DAY;
  const length = (last - first) / DAY + 1;
  if (length < 1) throw new Refusal("invalid_input", "from: must not be later than to.", "开始日期不能晚于结束日期。");
  if (length > MOST_DAYS)
    throw new Refusal(
      "invalid_input",
      `from, to: longer than the limit of ${MOST_DAYS} days.`,
      `时间范围不能超过 ${MOST_DAYS} 天。`,
    );
  const walls = Array.from({ length: length + 1 }, (_, index) => first + index * DAY);
  return {
    dates: walls.slice(0, -1).map(dateText),
    edges: walls.map((wall) => new Date(instantsAt(wall, timezone)[0])),
  };
}

export function within({ edges }: Days, column: string): Sql {
  return sql`${raw(column)} >= ${edges[0]}::timestamptz AND ${raw(column)} < ${edges.at(-1)}::timestamptz`;
}

/** Which of the days an instant is in, from 0. The zone's rules are applied here, as for limits, and not by the database. */
export function dayIn({ edges }: Days, column: string): Sql {
  const list = `{${edges.map((edge) => edge.toISOString()).join()}}`;
  // As a subquery the list is parsed once, and not for each row.
  return sql`width_bucket(${raw(column)}, (SELECT ${list}::text::timestamptz[])) - 1`;
}
