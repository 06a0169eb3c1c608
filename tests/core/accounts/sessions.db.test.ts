import { assert, expect, test } from "vitest";
import { changePassword, startSession, userOfSession } from "@/lib/core/accounts/sessions";
import { pruneThrottle } from "@/lib/core/accounts/throttle";
import { transact } from "@/lib/platform/db/transact";
import type { Lease } from "@/lib/platform/jobs/job";
import { perform } from "@/lib/platform/operation";
import { testCtx } from "@/tests/support/ctx";
import { addUser, PASSWORD } from "./support";

const MINUTE = 60_000;

async function setUp() {
  const ctx = await testCtx();
  const user = await addUser(ctx, "ann");
  const signIn = (name: string, password: string, peer = "192.0.2.1") => startSession(ctx, { name, password }, peer);
  /** Guesses wrongly, all at once, and counts the guesses that were looked at. */
  const guess = async (times: number, who: (i: number) => [name: string, peer: string]) => {
    const guesses = Array.from({ length: times }, (_, i) => signIn(who(i)[0], "wrong", who(i)[1]));
    return (await Promise.allSettled(guesses)).filter(({ status }) => status === "fulfilled").length;
  };
  return { ctx, user, signIn, guess };
}

test("only the right password signs in, with the name as people type it", async () => {
  const { ctx, user, signIn } = await setUp();
  expect(await signIn(" Ａnn ", PASSWORD)).toMatchObject({ userId: user.id });
  expect(await signIn("ann", "wrong\0")).toBeNull();
  for (const name of ["bob", "a%", "an_", "ann\0"]) expect(await signIn(name, PASSWORD)).toBeNull();
  expect((await ctx.db.user.findFirstOrThrow()).passwordHash).toMatch(/^\$argon2id\$/);
});

test("a session ends when the password changes or the user is gone", async () => {
  const { ctx, user, signIn } = await setUp();
  const before = await signIn("ann", PASSWORD);
  assert(before);
  const change = (current: string) => perform(ctx, user, changePassword, { current, password: "a new password" });
  await expect(change("wrong")).rejects.toMatchObject({ code: "forbidden" });
  expect(await userOfSession(ctx, before)).toEqual(user);

  await change(PASSWORD);
  expect(await userOfSession(ctx, before)).toBeNull();
  expect(await signIn("ann", PASSWORD)).toBeNull();
  const after = await signIn("ann", "a new password");
  assert(after);
  expect(await userOfSession(ctx, after)).toEqual(user);

  await ctx.db.user.delete({ where: { id: user.id } });
  expect(await userOfSession(ctx, after)).toBeNull();
});

test("one stranger gets ten guesses, and cannot lock the owner out", async () => {
  const { signIn, guess } = await setUp();
  expect(await guess(40, () => ["ann", "198.51.100.7"])).toBe(10);
  await expect(signIn("ann", PASSWORD, "::ffff:198.51.100.7")).rejects.toMatchObject({ code: "rate_limited" });
  expect(await signIn("ann", PASSWORD)).not.toBeNull();
});

test("the addresses of one IPv6 network are one peer, whatever names they try", async () => {
  const { guess } = await setUp();
  expect(await guess(12, (i) => [`name${i}`, `2001:db8::${i + 1}`])).toBe(10);
});

test.each(["ann", "nobody"])("many peers get thirty guesses at %s in five minutes", async (name) => {
  const { ctx, signIn, guess } = await setUp();
  expect(await guess(32, (i) => [i % 2 ? name : name.toUpperCase(), `198.51.100.${i}`])).toBe(30);
  await ctx.clock.advance(4 * MINUTE);
  await expect(signIn(name, PASSWORD)).rejects.toThrow("Try again in 1 min");
  await ctx.clock.advance(MINUTE);
  expect(await signIn(name, "wrong")).toBeNull();
});

test("signing in neither uses up guesses nor wins any back", async () => {
  const { signIn, guess } = await setUp();
  await guess(9, () => ["bob", "192.0.2.1"]);
  for (let i = 0; i < 3; i++) expect(await signIn("ann", PASSWORD)).not.toBeNull();
  expect(await guess(3, () => ["bob", "192.0.2.1"])).toBe(1);
});

test("pruning drops only the windows that have ended, and books itself again", async () => {
  const { ctx, signIn } = await setUp();
  await signIn("old", "wrong");
  await ctx.clock.advance(5 * MINUTE);
  await signIn("new", "wrong", "192.0.2.2");
  const lease: Lease = {
    cuts: 0,
    signal: new AbortController().signal,
    spent: () => false,
    commit: (body) => transact(ctx, "background", body),
  };
  const next = await pruneThrottle.run(ctx, "", lease);
  expect(next?.getTime()).toBeGreaterThan(ctx.clock.now().getTime());
  const left = await ctx.db.throttle.findMany();
  expect(left.map(({ resetAt }) => resetAt > ctx.clock.now())).toEqual([true, true]);
});
