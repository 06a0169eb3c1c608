import type { Kind } from "./fields";
import { nextAfter } from "./schedule/next";
import type { Schedule } from "./schedule/schedule";
import type { OwnDates } from "./schedule/workdays";

const DAY_MS = 86_400_000;
/** Keeps one commit short after a long outage. What is left is still due, and the next commit takes it. */
const MOST_MISSED = 200;

export type CatchUp = { missed: Date[]; run: Date | null; next: Date | null };

/**
 * What becomes of the instants from `dueAt` up to now. Only the latest may run: a reminder's always, and any other's if
 * it is late by less than half the time to the next one, and by a day at most.
 */
export function decideCatchUp(
  { kind, schedule, dueAt }: { kind: Kind; schedule: Schedule; dueAt: Date },
  now: Date,
  own: OwnDates,
): CatchUp {
  const missed: Date[] = [];
  let at: Date | null = dueAt;
  while (at && at <= now && missed.length < MOST_MISSED) {
    const next = nextAfter(schedule, at, own);
    const late = now.getTime() - at.getTime();
    const interval = next ? next.getTime() - at.getTime() : Number.POSITIVE_INFINITY;
    if (kind === "reminder" ? late < interval : late < interval / 2 && late <= DAY_MS) return { missed, run: at, next };
    missed.push(at);
    at = next;
  }
  return { missed, run: null, next: at };
}
