import { later } from "./clock";
import type { Scope } from "./ctx";
import type { Job } from "./jobs/job";

const DAY_MS = 86_400_000;
const KEPT_MS = 30 * DAY_MS;
const PRUNE_BATCH = 500;

/**
 * Runs once per key; a repeat gets the first output, as JSON. In a Tx this is atomic: a repeat that comes meanwhile
 * waits for the first. With a plain Ctx, repeats that overlap may each run. A run that throws leaves no receipt.
 */
export async function once<T>(scope: Scope, receiptScope: string, key: string, run: () => Promise<T>): Promise<T> {
  const { db, secrets } = scope;
  const id = { scope: receiptScope, key };
  const take = async (response?: string): Promise<boolean> => {
    const data = { ...id, response, createdAt: scope.clock.now() };
    return (await db.receipt.createMany({ data, skipDuplicates: true })).count > 0;
  };
  // Sealed, because an output may hold a secret, such as a new token.
  const seal = (output: T): string | undefined =>
    output === undefined ? undefined : secrets.seal(JSON.stringify(output));

  if ("afterCommit" in scope && (await take())) {
    const output = await run();
    if (output !== undefined) await db.receipt.updateMany({ where: id, data: { response: seal(output) } });
    return output;
  }
  const first = await db.receipt.findUnique({ where: { scope_key: id } });
  if (first) return (typeof first.response === "string" ? JSON.parse(secrets.open(first.response)) : undefined) as T;
  const output = await run();
  await take(seal(output));
  return output;
}

export const pruneReceipts: Job = {
  name: "prune-receipts",
  priority: "background",
  standing: true,
  async run({ clock }, _subject, lease) {
    const pruned = await lease.commit(
      (tx) => tx.db.$executeRaw`
        DELETE FROM "Receipt" WHERE ("scope", "key") IN (
          SELECT "scope", "key" FROM "Receipt" WHERE "createdAt" < ${later(clock, -KEPT_MS)}::timestamptz
          LIMIT ${PRUNE_BATCH})`,
    );
    return later(clock, pruned < PRUNE_BATCH ? DAY_MS : 0);
  },
};
