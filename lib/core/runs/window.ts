import type { Entry } from "./transcript";

/** Estimates are rough, and the reply needs room too. */
const FULL = 0.75;
const KEPT = 1 / 3;
const LEAST_ROOM = 500;

/** Tokens that history may take, given what the system prompt and tools take. */
export function roomFor(contextTokens: number, fixedTokens: number, maxOutputTokens = 0): number {
  const usable = Math.min(contextTokens * FULL, contextTokens * 0.95 - Math.min(maxOutputTokens, contextTokens / 2));
  return Math.max(Math.floor(usable - fixedTokens), LEAST_ROOM);
}

/** The largest size to which cutting every entry makes them all fit, so that only the longest lose anything. */
export function fairCap(sizes: number[], room: number): number {
  let left = room;
  for (const [index, size] of sizes.toSorted((a, b) => a - b).entries()) {
    const share = left / (sizes.length - index);
    if (size > share) return Math.floor(share);
    left -= size;
  }
  return Infinity;
}

export function tokensOf(entries: Entry[]): number {
  return entries.reduce((sum, { tokens }) => sum + tokens, 0);
}

/**
 * The oldest entries, to be summarised; none while all fit or while nothing can go. A call is never parted from its
 * results, and the model's last reply stays with whatever came after it.
 */
export function toCompact(shown: Entry[], room: number, keepsFirst: boolean): Entry[] {
  if (tokensOf(shown) <= room) return [];
  const entries = shown.slice(keepsFirst ? 1 : 0);
  let cut = Math.max(
    entries.findLastIndex(({ body }) => body.role === "assistant"),
    0,
  );
  let kept = tokensOf(entries.slice(cut));
  for (let index = cut - 1; index > 0; index--) {
    const entry = entries[index];
    kept += entry?.tokens ?? 0;
    if (kept > room * KEPT) break;
    if (entry?.body.role !== "tool") cut = index;
  }
  const head = entries.slice(0, cut);
  return head.some(({ body }) => body.role !== "summary") ? head : [];
}
