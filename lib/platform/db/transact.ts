import { z } from "zod";
import type { Ctx, Tx } from "../ctx";
import { isDiskFull } from "../disk-full";
import { isRefusal, type Refusal } from "../errors";
import type { Priority } from "./gate";

const LIMITS = { maxWait: 10_000, timeout: 30_000 };
const CONFLICT_RETRIES = 5;
const OUTAGE_WAITS_MS = [100, 400, 1_500];

/** Prisma's code, its adapter's kind or Postgres's SQLSTATE: which one an error carries depends on where it arose. */
const CONFLICT = /^(P2034|TransactionWriteConflict|40001|40P01|55P03)$/;
const OUTAGE =
  /^(P100[128]|P1017|P2024|P2037|DatabaseNotReachable|ConnectionClosed|SocketTimeout|08\w{3}|53300|57P0[123]|ECONN\w+|EPIPE|ETIMEDOUT|EAI_AGAIN)$/;
/** `pg` gives these no code, and Prisma gives the last the same code as a misused transaction. */
const OUTAGE_TEXT =
  /Connection terminated|timeout exceeded when trying to connect|and is not queryable|Unable to start a transaction/;

const Cause = z.object({ kind: z.string().optional(), originalCode: z.string().optional() }).optional();
const DatabaseError = z.object({
  name: z.string().regex(/^(PrismaClient|DriverAdapter)/),
  code: z.string().optional(),
  cause: Cause,
  meta: z.object({ driverAdapterError: z.object({ cause: Cause }).optional() }).optional(),
});

function troubleOf(error: unknown): "conflict" | "outage" | null {
  const { data } = DatabaseError.safeParse(error);
  const cause = data?.meta?.driverAdapterError?.cause ?? data?.cause;
  const codes = [data?.code, cause?.kind, cause?.originalCode].map((code) => code ?? "");
  if (codes.some((code) => CONFLICT.test(code))) return "conflict";
  if (codes.some((code) => OUTAGE.test(code))) return "outage";
  return error instanceof Error && OUTAGE_TEXT.test(error.message) ? "outage" : null;
}

/** The database was contended, out of reach or full: no fault of the work, which may simply be tried later. */
export function isBusy(error: unknown): boolean {
  return troubleOf(error) !== null || (!isRefusal(error) && isDiskFull(error));
}

/** For the storage port, which is made before there is a Ctx. All other code calls `transact`. */
export async function transactOn<T>(
  ctx: Pick<Ctx, "db" | "gate" | "clock">,
  priority: Priority,
  body: (db: Tx["db"]) => Promise<T>,
): Promise<T> {
  let conflicts = 0;
  let outages = 0;
  for (;;) {
    let committing = false;
    try {
      return await ctx.gate.pass(priority, () =>
        ctx.db.$transaction(async (db) => {
          const output = await body(db);
          committing = true;
          return output;
        }, LIMITS),
      );
    } catch (error) {
      const trouble = troubleOf(error);
      if (trouble === "conflict" && conflicts++ < CONFLICT_RETRIES) continue;
      // A COMMIT whose answer was lost may have landed, so it is never repeated.
      const wait = trouble === "outage" && !committing ? OUTAGE_WAITS_MS[outages++] : undefined;
      if (wait === undefined) throw error;
      await new Promise<void>((resume) => ctx.clock.after(wait, resume));
    }
  }
}

/** The one way to open a transaction. `body` may run more than once, so it must touch nothing but the database. */
export async function transact<T>(ctx: Ctx, priority: Priority, body: (tx: Tx) => Promise<T>): Promise<T> {
  const { clock, config, log, secrets, live, waker, seams, residents } = ctx;
  let hints: (() => void)[] = [];
  const result = await transactOn(ctx, priority, (db) => {
    const own: typeof hints = [];
    hints = own;
    const afterCommit = (hint: () => void): void => void own.push(hint);
    return body({ db, clock, config, log, secrets, live, waker, seams, residents, afterCommit });
  });
  runHints(ctx, hints);
  return result;
}

function runHints(ctx: Ctx, hints: (() => void)[]): void {
  for (const hint of hints) {
    try {
      hint();
    } catch (error) {
      ctx.log.warn({ err: error }, "A hint failed after its commit");
    }
  }
}

/** Gives what `body` found, with all that it wrote undone. */
export async function rehearse<T>(tx: Tx, body: (tx: Tx) => Promise<T>): Promise<T> {
  await tx.db.$executeRaw`SAVEPOINT rehearsal`;
  const found = await body({ ...tx, afterCommit() {} });
  await tx.db.$executeRaw`ROLLBACK TO SAVEPOINT rehearsal`;
  return found;
}

/** Gives a Refusal instead of throwing it, with what `body` had begun undone and the rest of the transaction kept. */
export async function attempt<T>(tx: Tx, body: () => Promise<T>): Promise<T | Refusal> {
  await tx.db.$executeRaw`SAVEPOINT attempt`;
  try {
    return await body();
  } catch (error) {
    if (!isRefusal(error)) throw error;
    await tx.db.$executeRaw`ROLLBACK TO SAVEPOINT attempt`;
    return error;
  }
}
