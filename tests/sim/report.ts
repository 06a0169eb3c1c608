import { FAULTS } from "./faults";
import type { Outcome } from "./simulate";

export const commandFor = (seed: number) => `npm run simulate -- ${seed}`;

export function verdictOf({ seed, violations, hash, steps }: Outcome) {
  const head = `Seed ${seed} ${violations.length > 0 ? "failed" : "is clean"} (${steps} steps, trace ${hash})`;
  return [head, ...violations.map(({ check, detail }) => `  ${check}: ${detail}`)].join("\n");
}

/** A failure with its trace, given the outcome of playing its seed again. */
export function replayOf(first: Outcome, again: Outcome) {
  const same =
    again.hash === first.hash ? "It replays exactly." : "Its replay differs: something escapes the scheduler.";
  return [...first.trace, "", verdictOf(first), same, `To run it again: ${commandFor(first.seed)}`].join("\n");
}

function table(
  title: string,
  counts: Record<string, number>[],
  names = [...new Set(counts.flatMap(Object.keys))].sort(),
) {
  const total = (name: string) => counts.reduce((sum, each) => sum + (each[name] ?? 0), 0);
  return [title, ...names.map((name) => `${String(total(name)).padStart(7)}  ${name}`)].join("\n");
}

export function totalsOf(outcomes: Outcome[]) {
  return [
    table(
      "Faults",
      outcomes.map(({ faults }) => faults),
      FAULTS,
    ),
    table(
      "Reached",
      outcomes.map(({ reached }) => reached),
    ),
  ].join("\n");
}
