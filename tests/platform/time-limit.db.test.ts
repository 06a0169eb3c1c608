import { expect, test } from "vitest";
import { ensureOwner } from "@/lib/core/accounts/users";
import { eventStream } from "@/lib/core/runs/events";
import { transact } from "@/lib/platform/db/transact";
import { wake } from "@/lib/platform/jobs/wake";
import { attempts, report, stall } from "../fakes/model";
import { testCtx } from "../support/ctx";
import { startDriver } from "../support/drivers";
import { heldJob } from "../support/held-job";
import { startWorld } from "../support/world";

/** Leaves a piece 40 seconds, and cuts it at 50. */
const env = { ERRAND_TIME_LIMIT: "60" };
const TOO_SLOW = "did not finish within 40 seconds";

async function startHeld(driverName, overrides = {}) {
  const { job, pieces } = heldJob(overrides);
  const ctx = await testCtx({ env, seams: { jobs: [job] } });
  const driver = await startDriver(driverName, ctx, {});
  await transact(ctx, "inbound", (tx) => wake(tx, job, "a"));
  return { ctx, driver, pieces, lease: (await driver.until(() => pieces[0])).lease };
}

test("on Inngest a piece is spent early, and overdue while it can still commit", async () => {
  const { driver, lease } = await startHeld("inngest");
  expect(lease.spent()).toBe(false);
  await driver.advance(6_000);
  expect(lease.spent()).toBe(true);
  await driver.advance(33_999);
  expect(lease.overdue.aborted).toBe(false);
  await driver.advance(1);
  expect(lease.overdue.aborted).toBe(true);
  expect(await lease.commit(async () => "saved")).toBe("saved");
});

test("on the embedded driver a piece is never overdue", async () => {
  const { driver, lease } = await startHeld("embedded");
  await driver.advance(600_000);
  expect([lease.overdue.aborted, lease.signal.aborted]).toEqual([false, false]);
});

test("a piece that never fits is cut before the limit, and given up after three", async () => {
  let givenUp = 0;
  const { ctx, driver, pieces } = await startHeld("inngest", { giveUp: async () => void givenUp++ });
  for (const cuts of [0, 1, 2]) {
    const { lease } = await driver.until(() => pieces[cuts]);
    await driver.advance(50_000);
    expect([lease.cuts, lease.signal.aborted]).toEqual([cuts, true]);
    await driver.until(async () => (await ctx.db.job.count({ where: { fence: { not: null } } })) === 0);
    await driver.advance(5_000);
  }
  await driver.until(() => givenUp === 1);
  expect(pieces).toHaveLength(3);
});

/** Lets the nth call outlast the limit, and then the wait for its retry pass. */
async function overrun(world, marker: string, nth: number) {
  const turn = await world.asked(marker, nth);
  await world.advance(40_000);
  await turn.aborted;
  await world.until(async () => (await world.ctx.db.step.count({ where: { result: { contains: TOO_SLOW } } })) === nth);
  await world.settled();
  await world.advance(2_000);
}

test("a model call that would outlast the limit is cut, charged and tried again", async () => {
  const world = await startWorld("inngest", { env, faults: {} });
  world.model.task("essay", attempts(stall(), report("done", "Written.")));
  const task = await world.delegate("essay");
  await overrun(world, "essay", 1);
  await world.reaches(task, "done");
  const cut = await world.ctx.db.step.findFirstOrThrow({ where: { state: "failed" } });
  expect(cut.charge).toBeGreaterThan(0);
});

test("a model that is always too slow ends in one failure that says so", async () => {
  const world = await startWorld("inngest", { env, faults: {} });
  world.model.chat("essay", stall());
  await world.tell("essay");
  for (const nth of [1, 2]) await overrun(world, "essay", nth);
  await world.hears(TOO_SLOW);
  await world.advance(600_000);
  await world.settled();
  expect(await world.said()).toHaveLength(1);
  expect(world.model.turnsOf("essay")).toHaveLength(2);
});

test("the events stream ends before the limit", async () => {
  const ctx = await testCtx({ env });
  const stream = eventStream(ctx, (await ensureOwner(ctx)).owner, new AbortController().signal);
  await ctx.clock.advance(40_000);
  expect(await new Response(stream).text()).toContain("retry: 1000");
});
