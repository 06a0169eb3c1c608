import { onTestFinished } from "vitest";
import { inngestHandler } from "@/inngest/handler";
import type { Ctx } from "@/lib/platform/ctx";
import { embeddedDriver } from "@/lib/platform/jobs/embedded";
import { eventSender } from "@/lib/platform/jobs/events";
import { freeAllLeases } from "@/lib/platform/jobs/rows";
import { createRunner } from "@/lib/platform/jobs/runner";
import { type FakeInngest, type Faults, fakeInngest } from "../fakes/inngest";
import type { TestClock } from "./clock";
import { type Probe, until } from "./until";

export const DRIVERS = ["embedded", "inngest"] as const;
export type DriverName = (typeof DRIVERS)[number];

const FAULTS: Faults = { drop: 0.15, double: 0.25, reorder: 0.25 };
const UNASKED_SWEEP_MS = 2_000;

export type Driver = {
  /** Polls in real time. On Inngest it also sweeps for dropped events, without moving the clock. */
  until<T>(probe: Probe<T>): Promise<T>;
  /** Jumps the clock on. Running pieces keep their leases. Follow it with `until` to see what came due. */
  advance(ms: number): Promise<void>;
  /** Like `kill -9`: the pieces' signals abort, they commit nothing more, and their leases stay unreleased. */
  crash(): Promise<void>;
  /** Brings the driver back, free to take those leases. */
  restart(): Promise<void>;
  /** Stops cleanly, without waiting for pieces. It is called after the test anyway. */
  stop(): Promise<void>;
  /** Every event sent to Inngest. */
  events(): { name: string }[];
  inngest: FakeInngest | null;
};

type Process = { drain(graceMs: number): Promise<void> };

/** The Ctx of a process that can be killed, after which it cannot reach the database. */
function mortal(ctx: Ctx) {
  let dead = false;
  const db = new Proxy(ctx.db, {
    get(client, name) {
      if (dead) throw new Error("This process has crashed");
      const member = Reflect.get(client, name);
      return typeof member === "function" ? member.bind(client) : member;
    },
  });
  return {
    ctx: { ...ctx, db },
    kill() {
      dead = true;
    },
  };
}

async function startEmbedded(ctx: Ctx): Promise<Process> {
  const driver = embeddedDriver(ctx);
  await driver.start({ freeLeases: true });
  return driver;
}

async function startInngest(ctx: Ctx, server: FakeInngest): Promise<Process> {
  const runner = createRunner(ctx);
  await freeAllLeases(ctx);
  await server.connect(inngestHandler(ctx, server.keys, runner));
  const lasting = ctx.config.longLived ? embeddedDriver(ctx, { onlyLasting: true }) : null;
  await lasting?.start({ freeLeases: false });
  await server.sweep();
  return {
    async drain(graceMs) {
      server.disconnect();
      await Promise.all([lasting?.drain(graceMs), runner.drain(graceMs)]);
      await until(server.quiet);
      await ctx.waker.flush();
    },
  };
}

/** Runs `ctx.seams.jobs` on a driver, which attaches itself to `ctx.waker`. The clock must be a test clock. */
export async function startDriver(name: DriverName, ctx: Ctx, faults = FAULTS): Promise<Driver> {
  const clock = ctx.clock as TestClock;
  const server = name === "inngest" ? await fakeInngest(clock, faults) : null;
  if (server) ctx.waker.attach(eventSender(server.keys, ctx));
  let running: (Process & { kill(): void }) | undefined;

  async function stop() {
    const stopping = running;
    running = undefined;
    await stopping?.drain(0);
  }

  async function restart() {
    await stop();
    clock.sleepThrough(0);
    const { ctx: own, kill } = mortal(ctx);
    running = { ...(await (server ? startInngest(own, server) : startEmbedded(own))), kill };
  }

  let swept = `0 ${clock.now().getTime()}`;
  /** Only when an event may be missing, so that a wake-up that was never sent still fails its test. */
  async function recover() {
    const state = `${server?.lost()} ${clock.now().getTime()}`;
    if (!server || !running || !faults.drop || state === swept) return;
    swept = state;
    await server.sweep();
  }

  await restart();
  onTestFinished(stop);
  // A test may also wait for a promise, such as a gate's, and would wait for ever after a dropped event.
  if (server && faults === FAULTS) {
    const timer = setInterval(recover, UNASKED_SWEEP_MS);
    onTestFinished(() => clearInterval(timer));
  }
  return {
    until: (probe) =>
      until(async () => {
        await recover();
        return probe();
      }),
    advance: (ms) => clock.advance(ms),
    async crash() {
      running?.kill();
      await stop();
    },
    restart,
    stop,
    events: () => server?.events ?? [],
    inngest: server,
  };
}
