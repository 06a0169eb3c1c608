import { setImmediate as turn } from "node:timers/promises";
import type { Clock } from "@/lib/platform/clock";

export type TestClock = Clock & {
  /** Moves time on, firing timers in order. Promises run between them; I/O is not waited for. */
  advance(ms: number): Promise<void>;
  /** Moves the date but not awake time, like a closed laptop. No timer fires. */
  sleepThrough(ms: number): void;
};

/** A clock that moves only when told. It starts on a Monday morning. */
export function testClock(start: Date | string = "2027-01-04T09:00:00Z"): TestClock {
  const timers = new Set<{ due: number; callback: () => void }>();
  let origin = new Date(start).getTime();
  let awake = 0;
  let woke = 0;

  return {
    now: () => new Date(origin + awake),
    awakeMs: () => awake,
    sinceWakeMs: () => awake - woke,
    after(ms, callback) {
      const timer = { due: awake + Math.max(ms, 0), callback };
      timers.add(timer);
      return () => void timers.delete(timer);
    },
    async advance(ms) {
      const end = awake + ms;
      for (;;) {
        await turn();
        const [next] = [...timers].filter(({ due }) => due <= end).sort((a, b) => a.due - b.due);
        if (!next) break;
        timers.delete(next);
        awake = Math.max(awake, next.due);
        next.callback();
      }
      awake = Math.max(awake, end);
    },
    sleepThrough(ms) {
      origin += ms;
      woke = awake;
    },
  };
}
