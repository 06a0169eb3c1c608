import { every } from "../clock";
import type { Ctx } from "../ctx";
import { transact } from "../db/transact";
import type { Job, Lease } from "./job";
import { type Claim, renew } from "./rows";

export const RENEW_MS = 5_000;
const PIECE_MS = 30_000;

export function leaseLost(why: string): Error {
  return Object.assign(new Error(`The lease is lost: ${why}`), { name: "LeaseLost" });
}

/** What `lease.commit` throws, and `lease.signal` aborts with, once the piece may do no more. Let it through. */
export function isLeaseLost(error: unknown): boolean {
  return error instanceof Error && error.name === "LeaseLost";
}

type Holder = { controller: AbortController; draining(): boolean };

/** Keeps a claim renewed until `end`. */
export function holdLease(ctx: Ctx, job: Job, held: Claim, holder: Holder): { lease: Lease; end(): void } {
  const { clock, gate, log } = ctx;
  const { controller } = holder;
  const { signal } = controller;
  const started = clock.awakeMs();
  const lose = (): void => controller.abort(leaseLost("another process has taken the job"));

  const stopRenewing = every(clock, RENEW_MS, async () => {
    try {
      // Ahead of the queue, or a busy server would lose the work that keeps it busy.
      if (!(await gate.pass("inbound", () => renew(ctx, held)))) lose();
    } catch (error) {
      log.warn({ err: error, job: job.name }, "Could not renew a lease");
    }
  });

  const lease: Lease = {
    cuts: held.cuts,
    signal,
    spent: () => signal.aborted || holder.draining() || clock.awakeMs() - started >= PIECE_MS,
    async commit(body, priority = job.priority) {
      signal.throwIfAborted();
      return transact(ctx, priority, async (tx) => {
        if (!(await renew(tx, held))) lose();
        signal.throwIfAborted();
        const result = await body(tx);
        signal.throwIfAborted();
        return result;
      });
    },
  };
  return { lease, end: stopRenewing };
}
