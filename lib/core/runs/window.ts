import type { Entry } from "./transcript";

/** Estimates are rough, and the reply needs room too. */
const FULL = 0.75;
/** The share of the room that compaction leaves as it is. */
export const KEPT: number = 1 / 3;
const LEAST_ROOM = 500;
const LONGEST_SUMMARY = 2_000;
const KEPT_BY_HAND = 1_000;
/** A summary of less would save next to nothing. */
const LEAST_BY_HAND = 400;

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
 * All but the newest `keep` tokens; none if nothing can go. A call is never parted from its results, and the model's
 * last reply stays with whatever came after it.
 */
export function headOf(entries: Entry[], keep: number): Entry[] {
  let cut = Math.max(
    entries.findLastIndex(({ body }) => body.role === "assistant"),
    0,
  );
  let kept = tokensOf(entries.slice(cut));
  for (let index = cut - 1; index > 0; index--) {
    const entry = entries[index];
    kept += entry?.tokens ?? 0;
    if (kept > keep) break;
    if (entry?.body.role !== "tool") cut = index;
  }
  const head = entries.slice(0, cut);
  return head.some(({ body }) => body.role !== "summary") ? head : [];
}

/** The oldest entries, to be summarised; none while all fit. */
export function toCompact(shown: Entry[], room: number, keepsFirst: boolean): Entry[] {
  return tokensOf(shown) <= room ? [] : headOf(shown.slice(keepsFirst ? 1 : 0), room * KEPT);
}

export function summarySize(room: number): number {
  return Math.min(Math.floor(room / 4), LONGEST_SUMMARY);
}

const unsummarised = (entries: Entry[]): number => tokensOf(entries.filter(({ body }) => body.role !== "summary"));

/** What goes when the person asks; none if there is too little. */
export function headByHand(shown: Entry[]): Entry[] {
  const head = headOf(shown, Math.min(unsummarised(shown) / 4, KEPT_BY_HAND));
  return unsummarised(head) >= LEAST_BY_HAND ? head : [];
}

/** An earlier summary keeps most of its room, and the rest gets a quarter of what it took. */
export function sizeByHand(head: Entry[], room: number): number {
  const fresh = unsummarised(head);
  return Math.min(Math.floor(fresh / 4 + (tokensOf(head) - fresh) * 0.75), summarySize(room));
}
