// Guesses at secrets, and what outside agents make, are counted in the database, so that every instance sees them.
import { later } from "@/lib/platform/clock";
import type { Ctx, Scope, Tx } from "@/lib/platform/ctx";
import { attempt, transact } from "@/lib/platform/db/transact";
import { isRefusal } from "@/lib/platform/errors";
import { networkOf } from "@/lib/platform/http/peer";
import { words } from "@/lib/platform/i18n";
import type { Job } from "@/lib/platform/jobs/job";
import { type Limit, overLimit } from "@/lib/platform/rate";
import { digest } from "./hashes";

/** Lower than a target's limit, so that one stranger runs out of guesses long before the owner is locked out. */
const PER_PEER: Limit = {
  name: "peer",
  most: 10,
  minutes: 5,
  what: words("wrong guesses from one address", "同一地址的错误尝试"),
};
const PER_TARGET: Limit = {
  name: "target",
  most: 30,
  minutes: 5,
  what: words("wrong guesses at one account", "对同一账号的错误尝试"),
};
/** How long an address that has known a target's secret stays free of that target's limit. */
const KNOWN_MS = 30 * 24 * 3_600_000;
const PRUNE_EVERY_MS = 24 * 3_600_000;

/** Hashed, since people type passwords into the name field. */
const keyOf = (name: string, subject: string): string => `${name}:${digest(subject)}`;

/** Counts one more for a subject, and refuses if it is one too many. */
export async function countUse(scope: Scope, limit: Limit, subject: string): Promise<void> {
  const now = scope.clock.now();
  const [row] = await scope.db.$queryRaw<{ count: number; resetAt: Date }[]>`
    INSERT INTO "Throttle" AS t ("key", "count", "resetAt")
    VALUES (${keyOf(limit.name, subject)}, 1, ${later(scope.clock, limit.minutes * 60_000)})
    ON CONFLICT ("key") DO UPDATE SET
      "count" = CASE WHEN t."resetAt" <= ${now} THEN 1 ELSE t."count" + 1 END,
      "resetAt" = CASE WHEN t."resetAt" <= ${now} THEN EXCLUDED."resetAt" ELSE t."resetAt" END
    RETURNING "count", "resetAt"`;
  if (row && row.count > limit.most) throw overLimit(limit, row.resetAt.getTime() - now.getTime());
}

function liveRow(scope: Scope, key: string): Promise<{ count: number; resetAt: Date } | null> {
  return scope.db.throttle.findFirst({ where: { key, resetAt: { gt: scope.clock.now() } } });
}

/** Counts a guess that is known to be wrong, and refuses if it is one too many. */
export function countWrong(ctx: Ctx, limit: Limit, peer: string | null): Promise<void> {
  return countUse(ctx, limit, networkOf(peer));
}

/** Refuses as `countWrong` would, without counting. */
export async function requireGuessesLeft(ctx: Ctx, limit: Limit, peer: string | null): Promise<void> {
  const row = await liveRow(ctx, keyOf(limit.name, networkOf(peer)));
  if (row && row.count >= limit.most) throw overLimit(limit, row.resetAt.getTime() - ctx.clock.now().getTime());
}

/**
 * Runs one guess at a secret; null means that it was wrong. It is counted first, so that parallel guesses cannot
 * overshoot, and given back if it was right. A refused guess rolls back, and so prolongs nothing.
 * A secret that is too long to guess has no `target`, so that strangers cannot shut it for everyone.
 */
export async function throttled<T>(
  ctx: Ctx,
  { target, peer }: { target: string | null; peer: string | null },
  guess: () => Promise<T | null>,
): Promise<T | null> {
  const known = target !== null && peer !== null ? keyOf("known", `${target} ${networkOf(peer)}`) : null;
  const counts: [Limit, string][] = peer === null ? [] : [[PER_PEER, networkOf(peer)]];
  if (target !== null && !(known && (await liveRow(ctx, known)))) counts.push([PER_TARGET, target]);
  await transact(ctx, "chat", async (tx) => {
    for (const [limit, subject] of counts) await countUse(tx, limit, subject);
  });
  const result = await guess();
  if (result === null) return null;
  for (const [{ name }, subject] of counts) {
    const where = { key: keyOf(name, subject), count: { gt: 0 } };
    await ctx.db.throttle.updateMany({ where, data: { count: { decrement: 1 } } });
  }
  if (known) {
    const resetAt = later(ctx.clock, KNOWN_MS);
    await ctx.db.throttle.upsert({
      where: { key: known },
      create: { key: known, count: 0, resetAt },
      update: { resetAt },
    });
  }
  return result;
}

/** Counts a guess inside a transaction, by someone who has no address, such as a bot's sender. False past their limit. */
export async function mayGuess(tx: Tx, guesser: string): Promise<boolean> {
  return !isRefusal(await attempt(tx, () => countUse(tx, PER_PEER, `guesser:${guesser}`)));
}

export const pruneThrottle: Job = {
  name: "prune-throttle",
  priority: "background",
  standing: true,
  async run(ctx, _subject, lease) {
    await lease.commit((tx) => tx.db.throttle.deleteMany({ where: { resetAt: { lte: tx.clock.now() } } }));
    return later(ctx.clock, PRUNE_EVERY_MS);
  },
};
