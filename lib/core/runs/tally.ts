import { z } from "zod";
import type { ModelFault } from "@/lib/adapters/models/types";

/** How a run is faring. It commits with every step, so a crash forgets none of it. */
export const Tally = z.object({
  /** Passing errors in a row. */
  failures: z.int().default(0),
  retryAt: z.number().default(0),
  /** Connection errors in a row that were waited out. */
  unreachable: z.int().default(0),
  /** The step id of the call that waits for the person. */
  held: z.string().nullable().default(null),
  /** It was open in a backup that has been restored, so the original may have gone further. */
  restored: z.boolean().default(false),
  /** The step id of the call whose approval that made void. */
  voided: z.string().nullable().default(null),
  /** Its last model call found one of its own budgets spent. */
  unfunded: z.boolean().default(false),
  /** Its kind's `prepare` is done. */
  prepared: z.boolean().default(false),
  /** It only writes the summary that the person asked for, and says so afterwards or not. */
  compacting: z.enum(["aloud", "quietly"]).optional(),
  /** Its user's hooks have let it start. */
  cleared: z.boolean().default(false),
  /** The step ids of the results that those hooks have yet to see. */
  unreviewed: z.array(z.string()).default([]),
  onFallback: z.boolean().default(false),
  /** The context size that an overflow showed to be nearer the truth. */
  window: z.number().nullable().default(null),
  overflows: z.int().default(0),
  /** The model turned out not to take images. */
  blind: z.boolean().default(false),
  /** Model calls since anything new was learnt. */
  stale: z.int().default(0),
  /** Digests of recent tool calls with their results. */
  seen: z.array(z.string()).default([]),
});

export type Tally = z.infer<typeof Tally>;

const BACKOFF_MS = [2_000, 15_000, 60_000];
const LONGEST_WAIT_MS = 5 * 60_000;
const MOST_OVERFLOWS = 2;
const REMEMBERED_CALLS = 60;

const WAKING_MS = 120_000;
const RECONNECT_MS = 10_000;

export const STALE_WARNING = 4;
export const STALE_LIMIT = 10;

type Failure = {
  fault: Pick<ModelFault, "code" | "retryAfterMs">;
  now: number;
  inputTokens: number;
  hasFallback: boolean;
};

/** The tally with which to try again after a failed call, or null to give up. */
export function decideRetry(tally: Tally, { fault, now, inputTokens, hasFallback }: Failure): Tally | null {
  const backoff = BACKOFF_MS[tally.failures];
  if (fault.code === "aborted") return tally;
  if (fault.code === "passing" && backoff !== undefined) {
    const wait = Math.min(Math.max(backoff, fault.retryAfterMs ?? 0), LONGEST_WAIT_MS);
    return { ...tally, failures: tally.failures + 1, retryAt: now + wait };
  }
  if (fault.code === "overflow" && tally.overflows < MOST_OVERFLOWS) {
    return { ...tally, overflows: tally.overflows + 1, window: Math.floor(inputTokens * 0.75) };
  }
  if (fault.code === "no_vision" && !tally.blind) return { ...tally, blind: true };
  if (!hasFallback || tally.onFallback) return null;
  return { ...tally, onFallback: true, failures: 0, overflows: 0, window: null, blind: false };
}

/**
 * The tally with which to wait out a connection error, or null if it counts. A network takes a while to come up after a
 * start or a wake. The tries are counted too, since on a serverless host every piece may be a start.
 */
export function decideReconnect(tally: Tally, now: number, sinceWakeMs: number): Tally | null {
  if (sinceWakeMs >= WAKING_MS || tally.unreachable >= WAKING_MS / RECONNECT_MS) return null;
  return { ...tally, unreachable: tally.unreachable + 1, retryAt: now + RECONNECT_MS };
}

/** Only a call that worked, and gave something not seen lately, is progress. */
export function afterTool(tally: Tally, digest: string, worked: boolean): Tally {
  if (!worked || tally.seen.includes(digest)) return tally;
  return { ...tally, stale: 0, seen: [...tally.seen, digest].slice(-REMEMBERED_CALLS) };
}
