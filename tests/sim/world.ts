import type { PrismaClient } from "@/lib/platform/db/generated/client";
import { type TestClock, testClock } from "../support/clock";
import { createFaults, type Fault } from "./faults";
import { seeded } from "./random";

export const SECOND = 1_000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;

/** An ordinary week, and the weeks in which clocks change in America, in Europe and on Lord Howe Island. */
const LONG_STARTS = ["2027-01-04", "2027-03-10", "2027-03-24", "2027-03-31", "2027-10-27", "2027-11-03"];

/** A simulated process. While it is stalled it does nothing, and its timers wait. */
export type Host = { name: string; clock: TestClock; stalledUntil: number };

/** One call into a process: a wake-up, a sweep or a person's request. */
export type Visit = {
  name: string;
  host: Host;
  /** The step at which it began. */
  began: number;
  /** Its process has stood still during it. */
  stalled?: boolean;
  /** For set-up and checks: it waits for nothing. */
  unscheduled?: boolean;
  /** For a wake-up. */
  job?: { kind: string; subject: string };
  /** Its process is stopping, and waits for nothing. */
  drain?(): void;
  /** Its process has died, or has gone silent. */
  lost(how: "crash" | "stall"): void;
};

/** Something that a visit waits for. Nothing outside a process happens except by the scheduler running one of these. */
export type Wait = {
  visit: Visit;
  label: string;
  readyAt: number;
  transaction?: boolean;
  crashBefore?: Fault;
  crashAfter?: Fault;
  /** Does it, and returns the function that tells the visit. */
  run(): Promise<() => void>;
};

export type Violation = { check: string; detail: string };
export type World = ReturnType<typeof createWorld>;

/** The state that every part of one simulation shares. */
export function createWorld(seed: number, db: PrismaClient) {
  const random = seeded(`world ${seed}`);
  const trace: string[] = [];
  const long = seed % 3 === 0;
  const start = long ? Date.parse(random.pick(LONG_STARTS)) : testClock().now().getTime();
  const note = (line: string) =>
    void trace.push(`${String(world.step).padStart(5)} ${new Date(world.now).toISOString().slice(8, 23)} ${line}`);

  const world = {
    /** For set-up and checks. It is never scheduled, and has no faults. */
    db,
    random,
    trace,
    note,
    /** It lasts weeks, not hours. */
    long,
    start,
    faults: createFaults(random, long ? 0.5 : 1, note),
    /** Counts the scheduler's moves. Unlike the date it never goes back, so checks order events by it. */
    step: 0,
    /** The date, which can jump either way. */
    now: start,
    latest: start,
    /** The date at each step. */
    dates: [start],
    /** Time that has really passed. */
    elapsed: 0,
    hosts: [] as Host[],
    visits: new Set<Visit>(),
    waits: new Set<Wait>(),
    violations: [] as Violation[],
    /** How often each thing of interest happened, to show that the seeds reach it. */
    reached: {} as Record<string, number>,

    count(what: string) {
      world.reached[what] = (world.reached[what] ?? 0) + 1;
    },
    violate(check: string, detail: string) {
      world.violations.push({ check, detail });
      note(`VIOLATION ${check}: ${detail}`);
    },
    /** Holds `work` back until the scheduler picks it. If the process dies first, the promise never settles. */
    wait<T>(visit: Visit, label: string, work: () => T | Promise<T>, options: WaitOptions = {}) {
      const { delay = 0, signal, ...more } = options;
      return new Promise<T>((resolve, reject) => {
        signal?.throwIfAborted();
        const run = async () => {
          try {
            const result = await work();
            return () => resolve(result);
          } catch (error) {
            return () => reject(error);
          }
        };
        const wait = { visit, label, readyAt: world.elapsed + delay, run, ...more };
        if (visit.unscheduled) return resolve(work());
        if (world.visits.has(visit)) world.waits.add(wait);
        signal?.addEventListener("abort", () => world.waits.delete(wait) && reject(signal.reason));
      });
    },
  };
  return world;
}

type WaitOptions = Pick<Wait, "transaction" | "crashBefore" | "crashAfter"> & {
  delay?: number;
  signal?: AbortSignal | null;
};
