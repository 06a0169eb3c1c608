import { setImmediate as turn } from "node:timers/promises";
import type { Driver } from "./driver";
import { crash, hasStandIn, isAwake, passTime, stall, stopCleanly } from "./hosts";
import { SECOND, type Visit, type Wait, type World } from "./world";

/** Far more than any seed takes. Past it, something spins. */
const MOST_STEPS = 30_000;
/** As often as leases are renewed, so that only a stall loses one. */
const LONGEST_TICK_MS = 5 * SECOND;
const HANG_MS = 60_000;

const pending = (kind: string) => process.getActiveResourcesInfo().filter((each) => each === kind).length;

/** A transaction that reaches past its `tx` waits for the scheduler, which waits for the transaction. */
function unlessHung<T>(work: Promise<T>, label: string) {
  return new Promise<T>((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error(`${label} never ended`)), HANG_MS);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

export type Scheduler = ReturnType<typeof createScheduler>;

/** Makes one thing happen at a time, chosen by the seed. */
export function createScheduler(world: World, driver: Driver, afterTransaction: (visit: Visit) => Promise<void>) {
  const { random, faults } = world;
  const ports = pending("MessagePort");

  /**
   * Lets the processes compute until each waits again. Only the scheduler starts I/O, but for an `import()`: even of a
   * loaded module, it asks the loader's thread through a port.
   */
  async function calm() {
    do await turn();
    while (pending("Immediate") > 0 || pending("MessagePort") > ports);
  }

  async function serve(wait: Wait) {
    const { visit, label, crashBefore, crashAfter } = wait;
    const { host } = visit;
    world.note(`${host.name} ${visit.name}: ${label}`);
    if (crashBefore && faults.strikes(crashBefore)) return crash(world, host);
    if (visit.job && hasStandIn(world, host) && faults.strikes("stall past the lease")) return stall(world, host);
    if (visit.job && faults.strikes("clean stop")) return stopCleanly(world, host);
    world.waits.delete(wait);
    const tell = await unlessHung(wait.run(), `${visit.name}: ${label}`);
    driver.sweepAsUsual();
    if (wait.transaction) await afterTransaction(visit);
    if (crashAfter && faults.strikes(crashAfter)) crash(world, host);
    else tell();
  }

  function moves() {
    const ready = [...world.waits].filter(
      ({ visit, readyAt }) => readyAt <= world.elapsed && isAwake(world, visit.host),
    );
    return [...ready.map((wait) => () => serve(wait)), ...driver.moves()];
  }

  function untilNext() {
    const times = [
      ...[...world.waits].map(({ readyAt }) => readyAt),
      ...world.hosts.map(({ stalledUntil }) => stalledUntil),
    ].map((time) => time - world.elapsed);
    const timers = [...world.visits].some(({ host }) => isAwake(world, host)) ? [LONGEST_TICK_MS] : [];
    return Math.min(...times.filter((ms) => ms > 0), ...timers, driver.untilWakeUp(), driver.untilSweep());
  }

  /** One move. With nothing to do, time passes until there is, but by `longest` at most. False if it passed. */
  async function step(longest = Number.POSITIVE_INFINITY) {
    if (++world.step > MOST_STEPS) throw new Error(`There is still work after ${MOST_STEPS} steps`);
    world.dates[world.step] = world.now;
    const possible = moves();
    if (possible.length === 0) await driver.skipIdleSweeps();
    if (possible.length > 0) await random.pick(possible)();
    // A millisecond for each move gives events distinct times, as they have on a real clock.
    await passTime(world, possible.length > 0 ? 1 : Math.min(untilNext(), longest));
    await calm();
    return possible.length > 0;
  }

  return {
    calm,
    step,
    /** Makes up to this many moves, and stops early if all must wait. */
    async work(count: number) {
      for (let left = count; left > 0 && moves().length > 0; left--) await step();
    },
    async pass(ms: number) {
      for (const end = world.elapsed + ms; world.elapsed < end; ) await step(end - world.elapsed);
    },
    /** Goes on until nothing runs, and no wake-up is booked within `horizon`. */
    async drain(horizon: number) {
      await calm();
      while (world.visits.size > 0 || driver.untilWakeUp() <= horizon) await step();
    },
  };
}
