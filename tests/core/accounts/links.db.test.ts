import { assert, expect, test } from "vitest";
import { digest } from "@/lib/core/accounts/hashes";
import { createInvite, listInvites, revokeInvite } from "@/lib/core/accounts/invites";
import {
  createResetLink,
  createSignInLink,
  holderOfLink,
  resetPassword,
  startSessionByLink,
} from "@/lib/core/accounts/links";
import { changePassword, signOutEverywhere, startSession, userOfSession } from "@/lib/core/accounts/sessions";
import { createToken } from "@/lib/core/accounts/tokens";
import { ensureOwner } from "@/lib/core/accounts/users";
import { freeName, joinOnWeb } from "@/lib/features/people/join";
import { disableUser, enableUser, listPeople } from "@/lib/features/people/people";
import { type Actor, type Operation, perform } from "@/lib/platform/operation";
import { DAY, MINUTE } from "@/lib/platform/wall";
import { testCtx } from "@/tests/support/ctx";
import { addUser, PASSWORD, userOfToken } from "./support";

const tokenOf = ({ url }: { url: string }) => new URL(url).searchParams.get("token") ?? "";

async function setUp() {
  const ctx = await testCtx();
  const as =
    (user: Actor) =>
    <Input, Output>(operation: Operation<Input, Output>, input: object = {}) =>
      perform(ctx, user, operation, input);
  const boss = await addUser(ctx, "boss", { owner: true, timezone: "Asia/Shanghai" });
  const user = await addUser(ctx, "ann");
  const signIn = (password = PASSWORD, name = "ann") => startSession(ctx, { name, password }, null);
  return { ctx, as, boss, user, signIn, owner: as(boss), ann: as(user) };
}

test("a sign-in link survives being looked at, works once, and ends with time or a sign-out", async () => {
  const { ctx, user, ann } = await setUp();
  const token = tokenOf(await ann(createSignInLink));
  expect(JSON.stringify(await ctx.db.ticket.findMany())).not.toContain(token);
  expect(await holderOfLink(ctx, "sign-in", token)).toEqual(user);
  await expect(resetPassword(ctx, { token, password: "a new password" })).rejects.toMatchObject({ code: "forbidden" });
  const sessions = await Promise.all([1, 2, 3].map(() => startSessionByLink(ctx, token)));
  expect(sessions.filter(Boolean)).toMatchObject([{ userId: user.id }]);

  const late = tokenOf(await ann(createSignInLink));
  ctx.clock.sleepThrough(10 * MINUTE);
  expect(await startSessionByLink(ctx, late)).toBeNull();
  const ended = tokenOf(await ann(createSignInLink));
  expect(await ctx.db.ticket.count()).toBe(1);
  await ann(signOutEverywhere);
  expect(await startSessionByLink(ctx, ended)).toBeNull();
});

test("an owner with no password gets the claim link instead", async () => {
  const ctx = await testCtx();
  const { owner, claimUrl } = await ensureOwner(ctx);
  expect(await perform(ctx, owner, createSignInLink, {})).toEqual({ url: claimUrl, expiresAt: null });
  expect(await perform(ctx, owner, createResetLink, owner)).toEqual({ url: claimUrl, expiresAt: null });
});

test("a cookie that holds only the password's digest works until its user signs out everywhere", async () => {
  const { ctx, user, ann, signIn } = await setUp();
  const { passwordHash } = await ctx.db.user.findUniqueOrThrow({ where: { id: user.id } });
  const cookie = { userId: user.id, stamp: digest(passwordHash ?? "") };
  const { token } = await ann(createToken, { name: "script" });
  expect(await userOfSession(ctx, cookie)).toEqual(user);
  await ann(signOutEverywhere);
  expect(await userOfSession(ctx, cookie)).toBeNull();
  expect(await userOfToken(ctx, token)).toEqual(user);
  expect(await userOfSession(ctx, (await signIn()) ?? cookie)).toEqual(user);
});

test("a reset ends sessions and earlier links, and its link sets a password once", async () => {
  const { ctx, user, owner, signIn } = await setUp();
  const session = await signIn();
  assert(session);
  const [earlier, token] = [tokenOf(await owner(createResetLink, user)), tokenOf(await owner(createResetLink, user))];
  expect(await userOfSession(ctx, session)).toBeNull();
  const reset = (token: string, password = "a new password") => resetPassword(ctx, { token, password });
  await expect(reset(earlier)).rejects.toThrow("used or has expired");
  await expect(reset(token, "short")).rejects.toThrow("password");
  expect(await startSessionByLink(ctx, token)).toBeNull();
  expect(await reset(token)).toEqual(user);
  await expect(reset(token)).rejects.toThrow("used or has expired");
  expect([await signIn(), await signIn("a new password")]).toMatchObject([null, { userId: user.id }]);
});

test("someone with no password sets one without giving the old, and only once", async () => {
  const { ctx, as, signIn } = await setUp();
  const kid = as(await addUser(ctx, "kid", { password: undefined }));
  expect(await signIn("", "kid")).toBeNull();
  await kid(changePassword, { password: PASSWORD });
  expect(await signIn(PASSWORD, "kid")).not.toBeNull();
  await expect(kid(changePassword, { password: "another password" })).rejects.toThrow("current password");
});

test("a disabled user has no way in, and their earlier sessions and links stay ended", async () => {
  const { ctx, boss, user, owner, ann, signIn } = await setUp();
  const [session, link] = [await signIn(), tokenOf(await ann(createSignInLink))];
  assert(session);
  expect(await owner(disableUser, user)).toMatchObject({ disabledAt: ctx.clock.now() });
  expect(await signIn()).toBeNull();
  await expect(owner(createResetLink, user)).rejects.toThrow("disabled");
  await expect(owner(disableUser, boss)).rejects.toMatchObject({ code: "conflict" });
  await owner(enableUser, user);
  expect([await userOfSession(ctx, session), await startSessionByLink(ctx, link)]).toEqual([null, null]);
  expect(await signIn()).not.toBeNull();
});

test("only the owner manages people", async () => {
  const { boss, user, owner, ann } = await setUp();
  const invite = await owner(createInvite);
  for (const operation of [createInvite, listInvites, listPeople] as Operation<object, unknown>[])
    await expect(ann(operation)).rejects.toMatchObject({ code: "forbidden" });
  for (const operation of [createResetLink, disableUser, enableUser, revokeInvite] as Operation<object, unknown>[])
    for (const target of [boss, user, invite])
      await expect(ann(operation, target)).rejects.toMatchObject({ code: "not_found" });
});

test("an invite makes one account on the web, and a taken name does not spend it", async () => {
  const { ctx, owner, signIn } = await setUp();
  await expect(owner(createInvite, { name: "ANN" })).rejects.toThrow("taken");
  const { code } = await owner(createInvite, { name: " " });
  const join = (name: string, typed = code) =>
    joinOnWeb(ctx, { code: typed, name, password: PASSWORD, timezone: "?" }, "192.0.2.1");
  await expect(join("Ann")).rejects.toThrow("taken");
  const joined = await Promise.allSettled([join("bob", code.toLowerCase()), join("cat")]);
  const [member, ...others] = joined.flatMap((each) => (each.status === "fulfilled" ? each.value : []));
  expect([member, others]).toMatchObject([{ owner: false, timezone: "Asia/Shanghai" }, []]);
  expect(await ctx.db.agent.findMany()).toMatchObject([{ id: "assistant", userId: member.id }]);
  expect(await signIn(PASSWORD, member.name)).not.toBeNull();

  const old = await owner(createInvite);
  ctx.clock.sleepThrough(7 * DAY);
  expect(await owner(listInvites)).toEqual([]);
  for (let guess = 0; guess < 10; guess++)
    await expect(join("dan", old.code)).rejects.toThrow("wrong, used or expired");
  await expect(join("dan", (await owner(createInvite)).code)).rejects.toMatchObject({ code: "rate_limited" });
});

test("a name from a chat app becomes one that can sign in", async () => {
  const { ctx } = await setUp();
  const names = ["Ａnn", "\u202e\u200b", " 妈妈\n", "🙂".repeat(60)];
  expect(await Promise.all(names.map((name) => freeName(ctx, name)))).toEqual([
    "Ann 2",
    "member",
    "妈妈",
    "🙂".repeat(20),
  ]);
});
