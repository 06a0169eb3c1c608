import { isDeepStrictEqual } from "node:util";
import { kindOf } from "@/lib/core/runs/run";
import type { ToolCall } from "@/lib/core/runs/tool";
import { every } from "@/lib/platform/clock";
import type { Ctx } from "@/lib/platform/ctx";
import { isRefusal, Refusal } from "@/lib/platform/errors";
import { decideSeat } from "@/lib/platform/seats";
import { asOfNow } from "../reach";
import type { Interpreter, Terms } from "./interpreter";
import { termsOf } from "./terms";

export const MOST_INTERPRETERS = 8;
export const IDLE_MS = 3_600_000;
export const SWEEP_MS = 5_000;

export type Seat = {
  interpreter: Interpreter;
  terms: Terms;
  /** The threads that have had a result from it. */
  threads: Set<string>;
  /** Its latest. */
  call: ToolCall;
  usedAt: number;
};

/** The interpreters that live in this process. */
export type Pool = {
  /** Runs `work` once the earlier calls on the same interpreter have ended. */
  inTurn<T>(call: ToolCall, work: () => Promise<T>): Promise<T>;
  /** In turn: the call's interpreter, if it has a live one with exactly these terms. Any other is ended. */
  find(call: ToolCall, terms: Terms): Promise<Seat | null>;
  open(call: ToolCall, terms: Terms, start: () => Promise<Interpreter>): Promise<Seat>;
  end(call: ToolCall): Promise<void>;
  close(): Promise<void>;
};

/** An agent's chats share one, but a group, which has its own folder, does not. Background work has one for each run. */
const keyOf = ({ ctx, run, folder }: ToolCall): string => (kindOf(ctx, run).foreground ? folder : run.id);

/** It looks at rows, since another process may be the one that ended the run or took a permission away. */
async function outlived({ call, terms, usedAt }: Seat): Promise<boolean> {
  const { ctx, run } = call;
  if (ctx.clock.awakeMs() - usedAt >= IDLE_MS) return true;
  const open = kindOf(ctx, run).foreground ? {} : { endedAt: null };
  if ((await ctx.db.run.count({ where: { id: run.id, userId: run.userId, ...open } })) === 0) return true;
  return termsOf(await asOfNow(call)).then((allowed) => !isDeepStrictEqual(allowed, terms), isRefusal);
}

function turnOrAbort(earlier: Promise<unknown> | undefined, signal: AbortSignal): Promise<unknown> {
  return new Promise((go) => {
    signal.addEventListener("abort", go);
    if (signal.aborted) go(null);
    void Promise.resolve(earlier).then(() => go(signal.removeEventListener("abort", go)));
  });
}

function createPool({ clock, log }: Ctx): Pool {
  const seats = new Map<string, Seat>();
  /** The end of the last call that runs or waits, for each interpreter that is in use. */
  const queues = new Map<string, Promise<unknown>>();
  const starting = new Set<ToolCall>();
  let closed = false;
  let stopSweeping: (() => void) | null = null;

  async function end(key: string): Promise<void> {
    const seat = seats.get(key);
    seats.delete(key);
    if (seats.size === 0) {
      stopSweeping?.();
      stopSweeping = null;
    }
    await seat?.interpreter.close();
  }

  async function sweep(): Promise<void> {
    for (const [key, seat] of [...seats]) {
      const { call } = seat;
      try {
        const over = !queues.has(key) && (!seat.interpreter.alive() || (await outlived(seat)));
        if (over && !queues.has(key) && seats.get(key)?.call === call) await end(key);
      } catch (error) {
        log.warn({ err: error }, "Could not tell whether a Python interpreter is still needed");
      }
    }
  }

  function makeRoom({ user }: ToolCall): void {
    const taken = [
      ...[...seats].map(([key, { call, usedAt }]) => ({
        key,
        userId: call.user.id,
        idleSince: queues.has(key) ? null : usedAt,
      })),
      ...[...starting].map((call) => ({ key: keyOf(call), userId: call.user.id, idleSince: null })),
    ];
    const room = decideSeat(taken, user, MOST_INTERPRETERS);
    if (room === "free") return;
    if (room === "full")
      throw new Refusal(
        "rate_limited",
        "Every Python interpreter is busy. Do something else, then try again.",
        "所有 Python 解释器都在忙。",
      );
    void end(room.close);
  }

  return {
    inTurn(call, work) {
      const key = keyOf(call);
      const earlier = queues.get(key);
      const done = turnOrAbort(earlier, call.signal).then(async () => {
        if (call.signal.aborted) throw new Refusal("conflict", "Stopped before Python began.");
        const result = await work();
        const seat = seats.get(key);
        if (seat) Object.assign(seat, { call, usedAt: clock.awakeMs() });
        return result;
      });
      const last: Promise<unknown> = Promise.allSettled([earlier, done]).then(
        () => queues.get(key) === last && queues.delete(key),
      );
      queues.set(key, last);
      return done;
    },
    async find(call, terms) {
      const seat = seats.get(keyOf(call));
      if (seat?.interpreter.alive() && isDeepStrictEqual(seat.terms, terms)) return seat;
      await end(keyOf(call));
      return null;
    },
    async open(call, terms, start) {
      await end(keyOf(call));
      makeRoom(call);
      starting.add(call);
      const interpreter = await start().finally(() => starting.delete(call));
      if (closed) {
        await interpreter.close();
        throw new Refusal("conflict", "Errand is shutting down.");
      }
      const seat = { interpreter, terms, threads: new Set<string>(), call, usedAt: clock.awakeMs() };
      seats.set(keyOf(call), seat);
      stopSweeping ??= every(clock, SWEEP_MS, sweep);
      return seat;
    },
    end: (call) => end(keyOf(call)),
    async close() {
      closed = true;
      await Promise.all([...seats.keys()].map(end));
    },
  };
}

export function poolOf(ctx: Ctx): Pool {
  return ctx.residents.of("python", () => createPool(ctx));
}
