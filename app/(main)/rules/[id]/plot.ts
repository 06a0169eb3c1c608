export type Point = { at: Date; value: number };

type Plot = {
  /** Percentages of the width and height, from the top left. */
  points: { x: number; y: number }[];
  low: number;
  high: number;
};

/** Halved first, since the distance between two finite numbers need not be finite. No distance means the middle. */
function share(value: number, from: number, to: number): number {
  return from === to ? 50 : Math.round(((value / 2 - from / 2) / (to / 2 - from / 2)) * 10_000) / 100;
}

export function plot(values: Point[]): Plot {
  const times = values.map(({ at }) => at.getTime());
  const numbers = values.map(({ value }) => value);
  const [first, last] = [Math.min(...times), Math.max(...times)];
  const [low, high] = [Math.min(...numbers), Math.max(...numbers)];
  const points = values.map(({ at, value }) => ({ x: share(at.getTime(), first, last), y: share(value, high, low) }));
  return { points, low, high };
}
