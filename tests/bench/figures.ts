import { cpus, loadavg } from "node:os";

export const quantile = (values: number[], share: number) =>
  values.toSorted((a, b) => a - b)[Math.floor(values.length * share)];

/** `more` is shown beside the value. A figure with no aim is only reported. */
export type Figure = { name: string; value: number; unit: string; aim?: number; more?: string };

export function printFigures(figures: Figure[]) {
  console.log(`\nNode ${process.version}, ${cpus().length} × ${cpus()[0].model}, load ${loadavg()[0].toFixed(1)}`);
  for (const { name, value, unit, aim, more } of figures) {
    const figure = `${value.toFixed(value < 100 ? 1 : 0)} ${unit}${more ? ` (${more})` : ""}`;
    const verdict = aim === undefined ? "" : `aim ≤ ${aim}: ${value <= aim ? "met" : "MISSED"}`;
    console.log(`${name.padEnd(48)}${figure.padEnd(34)}${verdict}`.trimEnd());
  }
}
