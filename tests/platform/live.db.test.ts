import { expect, test } from "vitest";
import type { Ctx } from "@/lib/platform/ctx";
import { transact } from "@/lib/platform/db/transact";
import { createLive } from "@/lib/platform/live";
import { testCtx } from "../support/ctx";
import { until } from "../support/until";

const change = (ctx: Ctx, userId: string) => transact(ctx, "chat", async (tx) => tx.live.changed(tx, userId));

test("a listener hears its own user's commits and drafts at once, until it stops", async () => {
  const ctx = await testCtx();
  const heard: string[] = [];
  const stop = ctx.live.watch("a", (kind) => heard.push(kind));
  await change(ctx, "a");
  await change(ctx, "b");
  const rolledBack = transact(ctx, "chat", async (tx) => {
    tx.live.changed(tx, "a");
    throw new Error("no");
  });
  await expect(rolledBack).rejects.toThrow("no");
  ctx.live.drafted("a");
  stop();
  await change(ctx, "a");
  expect(heard).toEqual(["changed", "drafted"]);
});

/** As if other processes could share the database. */
const SHARED = { env: { DATABASE_URL: "postgres://127.0.0.1/shared" } };

test("on the embedded database, which no other process can read, a change costs no write", async () => {
  const ctx = await testCtx();
  await change(ctx, "a");
  await ctx.live.flush();
  expect(await ctx.db.pulse.count()).toBe(0);
});

test("a burst of changes is one write", async () => {
  const ctx = await testCtx(SHARED);
  for (let count = 0; count < 10; count++) await change(ctx, "a");
  expect(await ctx.db.pulse.count()).toBe(0);
  await ctx.clock.advance(250);
  expect(await until(() => ctx.db.pulse.findFirst())).toEqual({ userId: "a", version: 1 });
});

test("another process's change is noticed, by one poll that runs only while somebody watches", async () => {
  const ctx = await testCtx(SHARED);
  let polls = 0;
  const db = ctx.db.$extends({
    query: { pulse: { findMany: ({ args, query }) => query(args).finally(() => polls++) } },
  }) as unknown as Ctx["db"];
  const live = createLive({ ...ctx, db });
  const heard: string[] = [];
  const stops = ["a", "b"].map((userId) => live.watch(userId, () => heard.push(userId)));
  await until(() => polls === 2);
  await change(ctx, "a");
  await ctx.live.flush();
  await ctx.clock.advance(1_000);
  await until(() => heard.length > 0);
  for (const stop of stops) stop();
  await ctx.clock.advance(10_000);
  await ctx.db.pulse.count();
  expect({ heard, polls }).toEqual({ heard: ["a"], polls: 3 });
});
