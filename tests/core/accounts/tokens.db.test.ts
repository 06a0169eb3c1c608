import { expect, test } from "vitest";
import { createToken, listTokens, revokeToken } from "@/lib/core/accounts/tokens";
import { perform } from "@/lib/platform/operation";
import { testCtx } from "@/tests/support/ctx";
import { addUser, userOfToken } from "./support";

test("a token is stored hashed, and works until its own user revokes it", async () => {
  const ctx = await testCtx();
  const [ann, bob] = [await addUser(ctx, "ann", { owner: true }), await addUser(ctx, "bob")];
  const { token, ...listed } = await perform(ctx, bob, createToken, { name: "laptop" });
  expect(JSON.stringify(await ctx.db.apiToken.findMany())).not.toContain(token);
  expect(await perform(ctx, bob, listTokens, {})).toEqual([listed]);
  expect(await perform(ctx, ann, listTokens, {})).toEqual([]);

  await expect(perform(ctx, ann, revokeToken, listed)).rejects.toMatchObject({ code: "not_found" });
  expect(await userOfToken(ctx, token)).toEqual(bob);
  await perform(ctx, bob, revokeToken, listed);
  expect(await userOfToken(ctx, token)).toBeNull();
  expect(await userOfToken(ctx, "")).toBeNull();
});

test("the last use is noted to the minute, and the newest token is listed first", async () => {
  const ctx = await testCtx();
  const ann = await addUser(ctx, "ann");
  const { token } = await perform(ctx, ann, createToken, { name: "old" });
  const lastUseAfter = async (ms: number) => {
    await ctx.clock.advance(ms);
    await userOfToken(ctx, token);
    return (await ctx.db.apiToken.findFirstOrThrow()).lastUsedAt;
  };
  const first = await lastUseAfter(0);
  expect(first).toEqual(ctx.clock.now());
  expect(await lastUseAfter(59_000)).toEqual(first);
  expect(await lastUseAfter(1_000)).toEqual(ctx.clock.now());

  await perform(ctx, ann, createToken, { name: "new" });
  expect(await perform(ctx, ann, listTokens, { limit: 1 })).toMatchObject([{ name: "new" }]);
  expect(await perform(ctx, ann, listTokens, { offset: 1 })).toMatchObject([{ name: "old" }]);
});
