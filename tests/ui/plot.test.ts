import { expect, test } from "vitest";
import { plot } from "@/app/(main)/rules/[id]/plot";

test.each([
  [
    "by time, with the highest on top",
    [
      [0, 259],
      [1, 229],
      [4, 199],
    ],
    "0,0 25,50 100,100",
  ],
  [
    "in the middle when they never change",
    [
      [0, 5],
      [1, 5],
    ],
    "0,50 100,50",
  ],
  [
    "in the middle when they share an instant",
    [
      [3, -1],
      [3, 1],
    ],
    "50,100 50,0",
  ],
  [
    "in the box however far apart",
    [
      [0, -Number.MAX_VALUE],
      [1, Number.MAX_VALUE],
    ],
    "0,100 100,0",
  ],
])("values are placed %s", (_, values, places) => {
  const { points } = plot(values.map(([at, value]) => ({ at: new Date(at), value })));
  expect(points.map(({ x, y }) => `${x},${y}`).join(" ")).toBe(places);
});
