import { expect, onTestFinished, test } from "vitest";
import { later } from "@/lib/platform/clock";
import type { Ctx } from "@/lib/platform/ctx";
import { transact } from "@/lib/platform/db/transact";
import { embeddedDriver } from "@/lib/platform/jobs/embedded";
import type { Job } from "@/lib/platform/jobs/job";
import { isLeaseLost } from "@/lib/platform/jobs/lease";
import { createRunner } from "@/lib/platform/jobs/runner";
import { wake } from "@/lib/platform/jobs/wake";
import { createWaker } from "@/lib/platform/jobs/waker";
import { testClock } from "../support/clock";
import { testCtx } from "../support/ctx";
import { heldJob } from "../support/held-job";
import { until } from "../support/until";

async function started(ctx: Ctx) {
  const driver = embeddedDriver(ctx);
  await driver.start({ freeLeases: false });
  onTestFinished(() => driver.drain(0));
  return driver;
}

const another = (ctx: Ctx) => ({ ...ctx, clock: testClock(), waker: createWaker(ctx) });
const wakeNow = (ctx: Ctx, subject = "a") => transact(ctx, "inbound", (tx) => wake(tx, "work", subject));

/** One process is in the middle of a piece, and a second has started beside it. */
async function twoProcesses() {
  const { job, pieces } = heldJob();
  const one = await testCtx({ seams: { jobs: [job] } });
  await started(one);
  await wakeNow(one);
  const first = await until(() => pieces[0]);
  const two = another(one);
  return { one, two, second: await started(two), first, pieces };
}

test("a lease that is renewed stays with its holder", async () => {
  const { one, two, second, pieces } = await twoProcesses();
  const minuteOn = later(one.clock, 60_000);
  await until(async () => {
    await one.clock.advance(5_000);
    return one.db.job.findFirst({ where: { leaseUntil: { gt: minuteOn } } });
  });
  await two.clock.advance(60_000);
  await second.idle();
  expect(pieces).toHaveLength(1);
});

test("a frozen holder loses its lease after 20 s, and can neither commit nor release", async () => {
  const { one, two, second, first, pieces } = await twoProcesses();
  await two.clock.advance(19_999);
  await second.idle();
  await two.clock.advance(1);
  const taken = await until(() => pieces[1]);
  expect(taken.lease.cuts).toBe(1);

  const late = first.lease.commit((tx) => tx.db.pulse.create({ data: { userId: "late" } }));
  await expect(late).rejects.toSatisfy(isLeaseLost);
  expect(first.lease.signal.aborted).toBe(true);
  expect(await taken.lease.commit((tx) => tx.db.pulse.count())).toBe(0);
  expect(await one.db.job.findFirst()).toMatchObject({ fence: expect.any(String), cuts: 1 });
});

test("after a laptop's sleep, one process gives another time to renew", async () => {
  const { two, second, pieces } = await twoProcesses();
  two.clock.sleepThrough(3_600_000);
  await second.idle();
  await two.clock.advance(9_000);
  await second.idle();
  expect(pieces).toHaveLength(1);
  await two.clock.advance(3_000);
  await until(() => pieces[1]);
});

test("racing processes never overlap on a job and never lose a wake", async () => {
  const inside = new Set<string>();
  const seen = new Map<string, number>();
  let overlaps = 0;
  const job: Job = {
    name: "work",
    priority: "chat",
    async run(ctx, userId) {
      if (inside.has(userId)) overlaps += 1;
      inside.add(userId);
      seen.set(userId, (await ctx.db.pulse.findUniqueOrThrow({ where: { userId } })).version);
      inside.delete(userId);
      return null;
    },
  };
  const one = await testCtx({ seams: { jobs: [job] } });
  const two = another(one);
  await Promise.all([started(one), started(two)]);
  const writers = ["a", "b", "c"].flatMap((userId) => [one, two].map((ctx) => ({ ctx, userId })));
  await one.db.pulse.createMany({ data: writers.map(({ userId }) => ({ userId })), skipDuplicates: true });
  await Promise.all(
    writers.map(async ({ ctx, userId }) => {
      for (let round = 0; round < 20; round++) {
        await transact(ctx, "chat", async (tx) => {
          await tx.db.pulse.update({ where: { userId }, data: { version: { increment: 1 } } });
          await wake(tx, job, userId);
        });
      }
    }),
  );
  await until(async () => (await one.db.job.count()) === 0);
  expect({ overlaps, ...Object.fromEntries(seen) }).toEqual({ overlaps: 0, a: 40, b: 40, c: 40 });
});

test("a drain lets pieces finish for 10 s, then aborts the rest and leaves them due", async () => {
  const { job, pieces } = heldJob();
  const ctx = await testCtx({ seams: { jobs: [job] } });
  const driver = await started(ctx);
  await wakeNow(ctx, "quick");
  const quick = await until(() => pieces[0]);
  await wakeNow(ctx, "slow");
  const slow = await until(() => pieces[1]);

  const drained = driver.drain();
  await wakeNow(ctx, "new");
  expect(quick.lease.spent()).toBe(true);
  await quick.lease.commit((tx) => tx.db.pulse.count());
  quick.end(null);
  await ctx.clock.advance(9_999);
  expect(slow.lease.signal.aborted).toBe(false);
  await ctx.clock.advance(1);
  await drained;

  expect(slow.lease.signal.aborted).toBe(true);
  expect(await ctx.db.job.findMany({ orderBy: { subject: "asc" } })).toMatchObject([
    { subject: "new", fence: null },
    { subject: "slow", fence: null, leaseUntil: null, cuts: 0, dueAt: ctx.clock.now() },
  ]);
});

test("a release waits out an outage, so that it is not taken for a crash", async () => {
  const { job, pieces } = heldJob();
  const ctx = await testCtx({ seams: { jobs: [job] } });
  let refusals = 0;
  const down = () => ctx.db.$executeRaw`DO $$ BEGIN RAISE cannot_connect_now; END $$` as Promise<never>;
  const pass: Ctx["gate"]["pass"] = (priority, work) => (refusals-- > 0 ? down() : ctx.gate.pass(priority, work));
  await wakeNow(ctx);
  let outcome: unknown = "waiting";
  void createRunner({ ...ctx, gate: { pass } })
    .work(job, "a")
    .then((next) => {
      outcome = next;
    });
  const piece = await until(() => pieces[0]);
  refusals = 4;
  piece.end(null);
  await until(async () => {
    await ctx.clock.advance(5_000);
    return outcome === null;
  });
  expect(await ctx.db.job.count()).toBe(0);
});
