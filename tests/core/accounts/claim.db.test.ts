import { expect, test } from "vitest";
import { claimOwner } from "@/lib/core/accounts/claim";
import { startSession } from "@/lib/core/accounts/sessions";
import { ensureOwner, findOwner, ownerIsClaimed } from "@/lib/core/accounts/users";
import { testCtx } from "@/tests/support/ctx";
import { addUser, PASSWORD, userOfToken } from "./support";

const ADMIN = "admin-token-for-these-tests";
const SECRET = "the secret of these tests";

async function setUp() {
  const ctx = await testCtx({ env: { ERRAND_ADMIN_TOKEN: ADMIN, ERRAND_SECRET: SECRET } });
  const { owner, claimUrl } = await ensureOwner(ctx);
  const token = claimUrl?.split("token=")[1];
  const claim = (more: object = {}, peer = "192.0.2.1") =>
    claimOwner(ctx, { token, name: "ann", password: PASSWORD, ...more }, peer);
  return { ctx, owner, claim };
}

test("starts at the same moment make one owner, and every start gives the same link", async () => {
  const ctx = await testCtx();
  expect(await findOwner(ctx)).toBeNull();
  const [first, second] = await Promise.all([ensureOwner(ctx), ensureOwner(ctx)]);
  expect(first.claimUrl).toMatch(/^http:\/\/127.0.0.1:3000\/claim\?token=[\w-]{43}$/);
  expect(second).toEqual(first);
  expect(await ensureOwner(ctx)).toEqual(first);
  expect(await ctx.db.user.count()).toBe(1);
  expect(await ownerIsClaimed(ctx)).toBe(false);
  expect(await startSession(ctx, { name: "owner", password: "" }, null)).toBeNull();
});

test.each([
  [{ HOST: "0.0.0.0", PORT: "8080" }, "http://localhost:8080/claim?"],
  [{ HOST: "::1" }, "http://[::1]:3000/claim?"],
  [{ ERRAND_PUBLIC_URL: "https://errand.example/" }, "https://errand.example/claim?"],
])("with %j the link opens at %s", async (env, start) => {
  expect((await ensureOwner(await testCtx({ env }))).claimUrl).toContain(start);
});

test.each([
  ["the link", {}],
  ["the admin token", { token: ADMIN }],
  ["ERRAND_SECRET, pasted with a space after it,", { token: `${SECRET} ` }],
])("%s claims the owner, after which no token can", async (_, using) => {
  const { ctx, owner, claim } = await setUp();
  const claimed = { id: owner.id, name: "ann", owner: true, timezone: "Asia/Shanghai", locale: "zh-CN" };
  expect(await claim({ ...using, timezone: "Asia/Shanghai", locale: "zh-Hans" })).toEqual(claimed);
  expect(await ensureOwner(ctx)).toEqual({ owner: claimed, claimUrl: null });
  expect(await ownerIsClaimed(ctx)).toBe(true);
  await expect(claim({ name: "bob" })).rejects.toMatchObject({ code: "conflict" });
  await expect(claim({ name: "bob", token: ADMIN })).rejects.toMatchObject({ code: "conflict" });
  expect(await userOfToken(ctx, ADMIN)).toEqual(claimed);
});

test("of two claims at the same moment exactly one wins, with its own password", async () => {
  const { ctx, claim } = await setUp();
  const people = [
    { name: "ann", password: "ann's password" },
    { name: "bob", password: "bob's password" },
  ];
  const outcomes = await Promise.allSettled(people.map((person) => claim(person)));
  const won = outcomes.map(({ status }) => status === "fulfilled");
  expect(won.filter(Boolean)).toHaveLength(1);
  const sessions = await Promise.all(people.map((person) => startSession(ctx, person, null)));
  expect(sessions.map(Boolean)).toEqual(won);
});

test("a refused claim leaves the link good, and an odd browser zone or language is no obstacle", async () => {
  const { ctx, claim } = await setUp();
  await addUser(ctx, "Bob");
  await expect(claim({ token: "" })).rejects.toMatchObject({ code: "forbidden" });
  await expect(claim({ password: "short" })).rejects.toThrow("password");
  await expect(claim({ name: "bob" })).rejects.toMatchObject({ code: "conflict" });
  expect(await claim({ timezone: "Etc/Unknown", locale: "fr" })).toMatchObject({ timezone: "UTC", locale: "en" });
});

test("wrong tokens throttle their sender, not the owner", async () => {
  const { claim } = await setUp();
  for (let i = 0; i < 10; i++) await expect(claim({ token: "wrong" })).rejects.toMatchObject({ code: "forbidden" });
  await expect(claim()).rejects.toMatchObject({ code: "rate_limited" });
  expect(await claim({}, "192.0.2.2")).toMatchObject({ name: "ann" });
});

test("there is one owner, and one user of a name in any case", async () => {
  const { ctx } = await setUp();
  await expect(addUser(ctx, "bob", { owner: true })).rejects.toThrow("owner already");
  await expect(addUser(ctx, "OWNER")).rejects.toThrow("taken");
});
