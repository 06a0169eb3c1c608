import { expect, onTestFinished, test } from "vitest";
import { connect } from "@/lib/platform/db/client";
import { postgresPool } from "@/lib/platform/db/postgres";
import { isBusy, transact } from "@/lib/platform/db/transact";
import { testCtx } from "../support/ctx";
import { freePort } from "../support/port";
import { until } from "../support/until";

test.each(["deadlock_detected", "serialization_failure"])("%s reruns the body, and hints once", async (condition) => {
  const ctx = await testCtx();
  const hinted: number[] = [];
  let tries = 0;
  await transact(ctx, "chat", async (tx) => {
    const thisTry = ++tries;
    await tx.db.pulse.create({ data: { userId: `try ${thisTry}` } });
    tx.afterCommit(() => hinted.push(thisTry));
    if (thisTry < 3) await tx.db.$executeRawUnsafe(`DO $$ BEGIN RAISE ${condition}; END $$`);
  });
  expect(hinted).toEqual([3]);
  expect(await ctx.db.pulse.findMany()).toMatchObject([{ userId: "try 3" }]);
});

test("any other failure rolls back at once, with no hint", async () => {
  const ctx = await testCtx();
  const happened: string[] = [];
  const failure = await transact(ctx, "chat", async (tx) => {
    happened.push("body");
    tx.afterCommit(() => happened.push("hint"));
    for (const userId of ["same", "same"]) await tx.db.pulse.create({ data: { userId } });
  }).catch((error) => error);
  expect({ code: failure.code, busy: isBusy(failure), happened }).toEqual({
    code: "P2002",
    busy: false,
    happened: ["body"],
  });
  expect(await ctx.db.pulse.count()).toBe(0);
});

test("two transactions that lock in opposite orders both commit", async () => {
  const ctx = await testCtx();
  await ctx.db.pulse.createMany({ data: [{ userId: "a" }, { userId: "b" }] });
  const raise = (...userIds: string[]) =>
    transact(ctx, "chat", async ({ db }) => {
      for (const userId of userIds) {
        await db.pulse.update({ where: { userId }, data: { version: { increment: 1 } } });
        await new Promise((resume) => setTimeout(resume, 50));
      }
    });
  await Promise.all([raise("a", "b"), raise("b", "a")]);
  expect(await ctx.db.pulse.findMany()).toMatchObject([{ version: 2 }, { version: 2 }]);
});

test("a database that cannot be reached is tried for a moment, and then reported as busy", async () => {
  const ctx = await testCtx();
  const { db, close } = connect(postgresPool(`postgres://errand@127.0.0.1:${await freePort()}/errand`));
  onTestFinished(close);
  let failure: unknown;
  transact({ ...ctx, db }, "chat", (tx) => tx.db.pulse.count()).catch((error) => {
    failure = error;
  });
  await until(async () => {
    await ctx.clock.advance(100);
    return failure;
  });
  expect(ctx.clock.awakeMs()).toBeGreaterThanOrEqual(2_000);
  expect(isBusy(failure)).toBe(true);
  await expect(db.pulse.count()).rejects.toSatisfy(isBusy);
  await expect(db.$queryRaw`SELECT 1`).rejects.toSatisfy(isBusy);
});

test("a refused connection to something else is not a busy database", () => {
  expect(isBusy(Object.assign(new Error("connect ECONNREFUSED"), { code: "ECONNREFUSED" }))).toBe(false);
});
