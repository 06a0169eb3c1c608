/** Permission levels, from the narrowest. */
export const LEVELS = ["read-only", "workspace", "full"] as const;
export type Level = (typeof LEVELS)[number];

export function narrower(a: Level, b: Level): Level {
  return LEVELS.indexOf(a) <= LEVELS.indexOf(b) ? a : b;
}
