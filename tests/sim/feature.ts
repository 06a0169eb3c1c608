import type { Person } from "./people";
import type { Sim } from "./sim";
import type { Visit } from "./world";

export type Action = {
  name: string;
  weight: number;
  /** Its weight in a seed that lasts weeks. Without one it is left out of those. */
  weekly?: number;
  /** Sends requests and returns without waiting for them. Falsy if the person has nothing to do it to. */
  run(person: Person): unknown;
};

/** For a feature whose other actions all wait for an earlier request, which only passing time can answer. */
export const idling: Action = { name: "do nothing", weight: 0.2, weekly: 0.2, run: () => true };

/** What a feature adds to a simulation. It is made afresh for each seed. */
export type Feature = (sim: Sim) => {
  /** How many actions a seed needs, where the usual number would not get far. */
  length?: number;
  /** Runs before the first action. It can only `look`, which is not scheduled and has no faults. */
  setUp?(): Promise<void>;
  actions?: Action[];
  /** Runs after every transaction, for what must hold at all times. */
  watch?(visit: Visit): Promise<void>;
  /** Runs between actions and at the end, whenever no job is running or due. */
  atRest?(): Promise<void>;
  /**
   * Once the faults have stopped, does what only a person can. It is called again for as long as it returns true, or
   * the milliseconds to let pass first.
   */
  unblock?(): Promise<boolean | number>;
  /** Run at the end. Each yields a line for everything that is wrong. */
  checks?: Record<string, () => Iterable<string> | AsyncIterable<string>>;
};

/** The items that have the same key as an earlier one. */
export function repeats<T>(items: T[], keyOf: (item: T) => string): T[] {
  const keys = items.map(keyOf);
  return items.filter((_, at) => keys.indexOf(keys[at] ?? "") < at);
}
