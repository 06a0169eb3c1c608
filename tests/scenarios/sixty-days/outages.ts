import { createHash } from "node:crypto";
import { END, HOUR, MINUTE, RULES, SECOND, type SimRule, START } from "./rules";

/**
 * The server is away after `from` and until `back`. With `cuts`, the model holds that rule's run, which is due at
 * `from`, until the server has caught up. An `abrupt` crash does not wait for what is due at `from` to be done.
 */
export type Outage = { how: "crash" | "sleep"; from: number; back: number; cuts?: SimRule; abrupt?: boolean };

/** Instants are whole minutes, so with this no outcome rests on the two seconds that a driver takes to look. */
const OFF_MINUTE = 20 * SECOND;
const LENGTHS = [0, MINUTE, 40 * MINUTE, 5 * HOUR, 11 * HOUR, 13 * HOUR, 23 * HOUR, 25 * HOUR];
const HOWS = ["crash", "sleep"] as const;
/** Nearly all of the four days in which two rules are due several times an hour. */
const LONG = { from: Date.parse("2026-10-11T16:50Z"), back: Date.parse("2026-10-15T15:05Z") + OFF_MINUTE };

function seeded(seed: number) {
  let draws = 0;
  return () => createHash("sha256").update(`${seed} ${draws++}`).digest().readUInt32BE() / 2 ** 32;
}

/** Outages of every length and both sorts, in order. Each begins at or just before a due instant that the seed picks. */
export function planOutages(seed: number): Outage[] {
  const random = seeded(seed);
  const outages: Outage[] = [{ how: HOWS[seed % 2], ...LONG }];
  const named = (text: string) => RULES.filter((rule) => rule.text === text);

  function place(rules: SimRule[], make: (at: number, rule: SimRule) => Outage, only?: number[]) {
    const free = rules
      .flatMap((rule) => (only ?? rule.instants).map((at) => make(at, rule)))
      .filter(({ from, back }) => from > START && back < END)
      .filter(({ from, back }) => outages.every((other) => back + HOUR < other.from || other.back + HOUR < from));
    if (free.length === 0) throw new Error(`Seed ${seed} leaves no room for an outage`);
    outages.push(free[Math.floor(random() * free.length)]);
  }
  const cutting = (how, length: number) => (at: number, cuts: SimRule) => ({
    ...{ how, cuts },
    ...{ from: at, back: at + length + OFF_MINUTE },
  });
  const missing = (how, length: number) => (at: number) => ({ how, from: at - MINUTE, back: at + length + OFF_MINUTE });

  // These two last until just after the rule's next instant, which finds the run still going, and not yet out of date.
  const [one, other] = seed % 2 ? HOWS : HOWS.toReversed();
  const first = (text: string) => named(text).flatMap(({ instants }) => instants.slice(0, 1));
  place(named("check-night."), cutting(one, 35 * MINUTE), first("check-night."));
  place(named("task-twice."), cutting(other, 13 * HOUR), first("task-twice."));
  for (const how of HOWS) {
    place(named("check-quiet."), cutting(how, 10 * MINUTE));
    place(named("task-weekly."), cutting(how, 3 * HOUR));
  }
  // A day is the limit for a rule with a long interval, and half its interval for a daily one.
  for (const length of LENGTHS.toReversed())
    for (const how of HOWS) place(named(length > 20 * HOUR ? "task-digest." : "check-price."), missing(how, length));
  for (const length of LENGTHS.slice(0, 3))
    for (const how of HOWS) place(named("reminder-workdays."), missing(how, length));
  for (let n = 0; n < 6; n++) place(RULES, (at) => ({ how: "crash", from: at, back: at + OFF_MINUTE, abrupt: true }));
  return outages.sort((a, b) => a.from - b.from);
}

/** The watched price, which moves about every fifth day. */
export function planPrices(seed: number): (at: number) => number {
  const random = seeded(-seed);
  const moves = Array.from({ length: 12 }, () => START + Math.floor(random() * 60 * 24) * HOUR + 2 * OFF_MINUTE);
  return (at) => 259 - moves.filter((move) => move <= at).length;
}
