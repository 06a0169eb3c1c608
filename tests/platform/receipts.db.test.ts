import { expect, test } from "vitest";
import { transact } from "@/lib/platform/db/transact";
import { once, pruneReceipts } from "@/lib/platform/receipts";
import { testCtx } from "../support/ctx";
import { startDriver } from "../support/drivers";

const DAY = 86_400_000;

test("repeats that race in transactions all get the first output", async () => {
  const ctx = await testCtx();
  let runs = 0;
  const request = () => transact(ctx, "inbound", (tx) => once(tx, "user:a", "key", async () => ({ run: ++runs })));
  expect(await Promise.all(Array.from({ length: 8 }, request))).toEqual(Array(8).fill({ run: 1 }));
});

test.each([[undefined], [null], [false], [{ b: "\u0000", a: ["二"] }]])("the output %j is kept", async (output) => {
  const ctx = await testCtx();
  await transact(ctx, "inbound", (tx) => once(tx, "atomic", "key", async () => output));
  await once(ctx, "plain", "key", async () => output);
  for (const scope of ["atomic", "plain"]) expect(await once(ctx, scope, "key", async () => "again")).toEqual(output);
});

test("a failure leaves no receipt, scopes are apart, and outputs are not stored in the clear", async () => {
  const ctx = await testCtx();
  const fail = () => Promise.reject(new Error("refused"));
  await expect(transact(ctx, "inbound", (tx) => once(tx, "a", "key", fail))).rejects.toThrow("refused");
  await expect(once(ctx, "a", "key", fail)).rejects.toThrow("refused");
  expect(await once(ctx, "a", "key", async () => "a new token")).toBe("a new token");
  expect(await once(ctx, "b", "key", async () => "another")).toBe("another");
  expect(JSON.stringify(await ctx.db.receipt.findMany())).not.toContain("a new token");
});

test("receipts are pruned after 30 days, however many", async () => {
  const ctx = await testCtx({ seams: { jobs: [pruneReceipts] } });
  const createdAt = ctx.clock.now();
  await ctx.db.receipt.createMany({
    data: Array.from({ length: 1_200 }, (_, index) => ({ scope: "old", key: `${index}`, createdAt })),
  });
  await ctx.clock.advance(2 * DAY);
  await once(ctx, "new", "key", async () => 1);
  await ctx.clock.advance(29 * DAY);
  const driver = await startDriver("embedded", ctx);
  await driver.until(async () => (await ctx.db.receipt.count({ where: { scope: "old" } })) === 0);
  expect(await ctx.db.receipt.findMany()).toMatchObject([{ scope: "new" }]);
});
