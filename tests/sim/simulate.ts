import { createHash } from "node:crypto";
import type { PrismaClient } from "@/lib/platform/db/generated/client";
import { emptyDatabase } from "./database";
import type { Feature } from "./feature";
import { FEATURES } from "./features/all";
import { callers } from "./features/callers";
import { github, isGitHubSeed } from "./features/github";
import { hooks } from "./features/hooks";
import { jobs } from "./features/jobs";
import { isMcpSeed, mcp } from "./features/mcp";
import { FAMILY, isFamilySeed, members } from "./features/members";
import { memory } from "./features/memory";
import { needs } from "./features/needs";
import { isPlannerSeed, planner } from "./features/planner";
import { isWorkbenchSeed, workbench } from "./features/workbench";
import { isWorkersSeed, workers } from "./features/workers";
import { isWorkloadSeed, workloads } from "./features/workloads";
import { shiftDate } from "./hosts";
import { seedIds } from "./random";
import { createScheduler, type Scheduler } from "./scheduler";
import { type Plot, silentWeek, WEEK_SEED } from "./silent-week";
import { createSim, type Sim } from "./sim";
import { createWorld, HOUR, MINUTE, SECOND, type World } from "./world";

const ACTIONS = { short: 14, long: 30 };
/** In minutes. They make a long seed about a week, and some two. */
const LONG_WAITS = [0, 0, 1, 3, 9, 12, 70, 200, 500, 900, 1_300, 1_600];
/** Longer than a run waits before it tries a model again. */
const HORIZON_MS = 70 * SECOND;
const LONGEST_BACK_OFF_MS = 15 * MINUTE;
const MOST_ROUNDS = 25;

type Parts = ReturnType<Feature>[];

async function letTimeGo(world: World, scheduler: Scheduler) {
  const { random, faults } = world;
  await scheduler.work(random.pick([0, 5, 20, 60, 200]));
  await scheduler.pass(random.pick([0, 0, 0, 0, 1, 8, 8, 30, 30, 70, 70, 15 * 60]) * SECOND);
  if (world.long) await scheduler.pass(random.pick(LONG_WAITS) * MINUTE);
  if (faults.strikes("sleep")) {
    const ms = random.pick([2 * MINUTE, 40 * MINUTE, 3 * HOUR, 13 * HOUR]);
    world.elapsed += ms;
    shiftDate(world, ms);
  }
  if (faults.strikes("clock jumps forward")) shiftDate(world, random.pick([25 * SECOND, 11 * MINUTE, HOUR]));
  if (faults.strikes("clock jumps back")) shiftDate(world, -random.pick([25 * SECOND, 11 * MINUTE, HOUR]));
}

async function lookAtRest({ db, now, latest, visits }: World, parts: Parts) {
  // After the clock has gone back, what was booked before is not yet late.
  if (visits.size > 0 || now < latest) return;
  if (
    await db.job.findFirst({
      where: { OR: [{ dueAt: { lte: new Date(now) } }, { fence: { not: null } }, { cuts: { gt: 0 } }] },
    })
  )
    return;
  for (const part of parts) await part.atRest?.();
}

async function storm({ world, people }: Sim, parts: Parts, scheduler: Scheduler) {
  const { random } = world;
  // Each seed has its own habits, so that some do one thing often.
  const actions = parts
    .flatMap((part) => part.actions ?? [])
    .map((action) => ({
      ...action,
      weight: (world.long ? (action.weekly ?? 0) : action.weight) * random.pick([0.3, 1, 1, 3]),
    }));
  const length = parts.find((part) => part.length)?.length ?? (world.long ? ACTIONS.long : ACTIONS.short);
  for (let left = length; left > 0 && world.violations.length === 0; ) {
    const action = random.weighted(actions);
    const person = random.pick([people[0], random.pick(people)]) as Sim["people"][number];
    if (!(await action.run(person))) continue;
    world.note(`^ ${action.name}`);
    world.count(`action: ${action.name}`);
    left--;
    await scheduler.calm();
    await letTimeGo(world, scheduler);
    await lookAtRest(world, parts);
  }
}

/** With no more faults and one sweep, everything must come to its end. */
async function clearUp({ world, driver }: Sim, parts: Parts, scheduler: Scheduler) {
  world.faults.stop();
  world.note("The faults stop");
  await scheduler.drain(0);
  // What was booked before the clock went back is not late until that time comes again.
  await scheduler.pass(world.latest - world.now);
  driver.sweep();
  for (let round = 0; round < MOST_ROUNDS; round++) {
    await scheduler.drain(HORIZON_MS);
    // A job that was cut several times in a row waits longer.
    const cut = await world.db.job.findFirst({ where: { cuts: { gt: 0 } }, orderBy: { dueAt: "desc" } });
    if (cut) await scheduler.pass(Math.min(Number(cut.dueAt) - world.now, LONGEST_BACK_OFF_MS));
    let busy = cut !== null;
    let wait = 0;
    for (const part of parts) {
      const more = await part.unblock?.();
      if (typeof more === "number") wait = Math.max(wait, more);
      else busy ||= more ?? false;
      await scheduler.calm();
    }
    if (!busy && wait === 0) return lookAtRest(world, parts);
    if (!busy) await scheduler.pass(wait);
  }
  world.violate("nothing is stuck", `there is still work after ${MOST_ROUNDS} rounds`);
}

function featuresOf(seed: number): Feature[] {
  if (isFamilySeed(seed)) return [jobs, members];
  if (isWorkersSeed(seed)) return [jobs, needs, workers];
  if (isWorkloadSeed(seed)) return [jobs, needs, workloads];
  if (isGitHubSeed(seed)) return [jobs, needs, github];
  if (isWorkbenchSeed(seed)) return [jobs, hooks, workbench, needs];
  if (isMcpSeed(seed)) return [jobs, mcp, callers, needs];
  return isPlannerSeed(seed) ? [jobs, planner, memory] : FEATURES;
}

async function play(world: World, seed: number, plot?: Plot) {
  if (plot) world.faults.stop();
  const sim = await createSim(world, isFamilySeed(seed) ? FAMILY : plot?.cast);
  const parts = featuresOf(seed).map((feature) => feature(sim));
  for (const part of parts) await part.setUp?.();
  const scheduler = createScheduler(world, sim.driver, async (visit) => {
    for (const part of parts) await part.watch?.(visit);
  });
  await (plot ? plot.play(sim, scheduler, () => lookAtRest(world, parts)) : storm(sim, parts, scheduler));
  if (world.violations.length === 0) await clearUp(sim, parts, scheduler);
  // The checks expect finished work, so after an early end they would only add noise.
  if (world.violations.length > 0) return;
  for (const [name, check] of parts.flatMap(({ checks = {} }) => Object.entries(checks)))
    for await (const detail of check()) world.violate(name, detail);
}

export type Outcome = Awaited<ReturnType<typeof simulate>>;

/** Plays one seed. It empties the database first. */
export async function simulate(
  db: PrismaClient,
  seed: number,
  plot: Plot | undefined = seed === WEEK_SEED ? silentWeek() : undefined,
) {
  await emptyDatabase(db);
  const world = createWorld(seed, db);
  const restoreIds = seedIds(seed);
  await play(world, seed, plot)
    .catch((error) => world.violate("the simulation ends", String(error?.stack ?? error)))
    .finally(restoreIds);
  const { trace, violations, reached, step: steps, faults } = world;
  const hash = createHash("sha256").update(trace.join("\n")).digest("hex").slice(0, 16);
  return { seed, violations, trace, hash, steps, reached, faults: faults.counts };
}
