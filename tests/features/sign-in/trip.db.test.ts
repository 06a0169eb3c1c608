import { assert, describe, expect, test } from "vitest";
import { createInvite, listInvites } from "@/lib/core/accounts/invites";
import { createResetLink, resetPassword } from "@/lib/core/accounts/links";
import { changePassword, signOutEverywhere, userOfSession } from "@/lib/core/accounts/sessions";
import { createToken } from "@/lib/core/accounts/tokens";
import { listIdentities, unlinkIdentity } from "@/lib/features/sign-in/identities";
import { removeIssuer, saveIssuer } from "@/lib/features/sign-in/issuers";
import { endTrip } from "@/lib/features/sign-in/trip";
import { perform } from "@/lib/platform/operation";
import { MINUTE } from "@/lib/platform/wall";
import { addUser } from "@/tests/core/accounts/support";
import { newKey } from "@/tests/fakes/issuer";
import { userOfToken } from "../../core/accounts/support";
import { fakeIssuer, setUp } from "./support";

const denied = (reason: string, linking = false) => ({ linking, denied: reason });

describe.each(["github", "oidc"] as const)("with %s", (id) => {
  test("only a linked identity gets in, whatever it is called", async () => {
    const { ctx, owner, fake, trip } = await setUp(id);
    fake.person = { id: 7, login: "mei" };
    expect(await trip()).toEqual(denied("stranger"));
    expect(await trip({ linker: owner })).toEqual({ linking: true });
    expect(await perform(ctx, owner, listIdentities, {})).toMatchObject([{ issuerId: id, label: "mei" }]);

    fake.person = { id: 7, login: "renamed" };
    expect((await trip()).session?.userId).toBe(owner.id);
    expect(await trip({ linker: await addUser(ctx, "bob") })).toEqual(denied("taken", true));
    fake.person = { id: 8, login: "mei" };
    expect(await trip()).toEqual(denied("stranger"));
    expect(await trip({ linker: owner })).toEqual(denied("taken", true));
    expect([await ctx.db.user.count(), await ctx.db.identity.count()]).toEqual([2, 1]);
  });

  test("an answer counts only in the browser that asked, once, soon, and from that issuer", async () => {
    const { ctx, owner, fake, leave, trip, save } = await setUp(id);
    await trip({ linker: owner });
    const changed = async (name: string, value: string) => {
      const arrival = await leave();
      arrival.query.set(name, value);
      return endTrip(ctx, arrival);
    };
    expect(await changed("state", "another")).toEqual(denied("expired"));
    expect(await changed("iss", "https://other.example")).toEqual(denied("invalid"));
    // The state is this browser's, so only PKCE can tell.
    expect(await changed("code", `${(await leave()).query.get("code")}`)).toEqual(denied("expired"));
    for (const cookie of ["", "x", (await leave()).cookie]) {
      expect(await endTrip(ctx, { ...(await leave()), cookie })).toEqual(denied("expired"));
    }

    const [used, late] = [await leave(), await leave()];
    expect((await endTrip(ctx, used)).session).toBeDefined();
    expect(await endTrip(ctx, used)).toEqual(denied("expired"));
    await ctx.clock.advance(15 * MINUTE);
    fake.site.visits.length = 0;
    expect(await endTrip(ctx, late)).toEqual(denied("expired"));
    expect(fake.site.visits).toEqual([]);

    await save({ clientSecret: "mistyped" });
    expect(await trip()).toEqual(denied("client"));
    const stranded = await leave();
    fake.person = null;
    expect(await trip()).toEqual(denied("cancelled"));
    await fake.close();
    expect(await endTrip(ctx, stranded)).toEqual(denied("unreachable"));
  });

  test("a new address drops the secret, and its issuer inherits nobody", async () => {
    const { ctx, owner, fake, leave, trip, start, save } = await setUp(id);
    await trip({ linker: owner });
    const [next, begun] = [await fakeIssuer(ctx, id), await leave()];
    expect(await save({ url: next.url })).toMatchObject({ enabled: false });
    await expect(start()).rejects.toMatchObject({ code: "not_found" });

    await save(next.client);
    expect(await endTrip(ctx, begun)).toEqual(denied("expired"));
    expect(next.site.visits.filter(({ method }) => method === "POST")).toEqual([]);
    expect(next.person).toEqual(fake.person);
    expect(await trip()).toEqual(denied("stranger"));
    expect(await perform(ctx, owner, listIdentities, {})).toMatchObject([{ issuerId: null }]);

    await perform(ctx, owner, removeIssuer, { id });
    await save({ url: fake.url, ...fake.client });
    expect((await trip()).session?.userId).toBe(owner.id);
  });
});

test("an ID token must be this issuer's, for this client and this trip", async () => {
  const { ctx, owner, fake, trip, leave, save } = await setUp("oidc");
  await trip({ linker: owner });
  const past = ctx.clock.now().getTime() / 1_000 - 120;
  const faults = [
    { nonce: "another" },
    { nonce: undefined },
    { aud: "other" },
    { iss: "https://other.example" },
    { exp: past },
  ];
  for (const claims of [...faults, { sub: "" }, { sub: "u7\0" }]) {
    fake.claims = claims;
    expect(await trip(), JSON.stringify(claims)).toEqual(denied("invalid"));
  }
  fake.claims = {};
  const unnamed = await leave();
  unnamed.query.delete("iss");
  expect(await endTrip(ctx, unnamed)).toEqual(denied("invalid"));

  fake.discovery.token_endpoint_auth_methods_supported = ["client_secret_post"];
  fake.discovery.id_token_signing_alg_values_supported = ["ES256", "none"];
  await save({});
  expect((await trip()).session?.userId).toBe(owner.id);
  for (const key of [newKey().privateKey, null]) {
    fake.signingKey = key;
    expect(await trip()).toEqual(denied("invalid"));
  }
});

test("one issuer's answer is not taken at the other's callback", async () => {
  const { ctx, owner, leave } = await setUp("oidc");
  const github = await fakeIssuer(ctx, "github");
  await perform(ctx, owner, saveIssuer, { id: "github", url: github.url, ...github.client });
  expect(await endTrip(ctx, { ...(await leave()), id: "github" })).toEqual(denied("expired"));
  expect(github.site.visits).toEqual([]);
});

test("an invite makes one account, and never opens another of the same name", async () => {
  const { ctx, owner, fake, trip, leave, start } = await setUp("github");
  const invite = async () => (await perform(ctx, owner, createInvite, {})).code;
  await expect(start({ invite: "WRONG" })).rejects.toMatchObject({ code: "forbidden" });
  const code = await invite();
  fake.person = { id: 9, login: "late" };
  const late = await leave({ invite: code });
  fake.person = { id: 8, login: "mei" };
  const { session } = await trip({ invite: code, timezone: "Asia/Shanghai" });
  assert(session);
  expect(await userOfSession(ctx, session)).toMatchObject({ name: "mei 2", owner: false, timezone: "Asia/Shanghai" });
  expect(await ctx.db.agent.count({ where: { userId: session.userId, id: "assistant" } })).toBe(1);
  expect(await endTrip(ctx, late)).toEqual(denied("invite"));

  expect((await trip({ invite: await invite() })).session).toEqual(session);
  expect(await perform(ctx, owner, listInvites, {})).toHaveLength(1);

  fake.person = { id: 10, login: "twice" };
  const both = [await leave({ invite: await invite() }), await leave({ invite: await invite() })];
  const [first, second] = await Promise.all(both.map((arrival) => endTrip(ctx, arrival)));
  expect(second).toEqual({ linking: false, session: first.session });
  expect([await ctx.db.user.count(), await ctx.db.identity.count()]).toEqual([3, 2]);
});

test("signing out everywhere, disabling and unlinking all hold", async () => {
  const { ctx, owner, trip, leave } = await setUp("oidc");
  const { session } = await trip({ invite: (await perform(ctx, owner, createInvite, {})).code });
  const user = session && (await userOfSession(ctx, session));
  assert(user);
  expect(user.name).toBe("octo");
  await perform(ctx, user, signOutEverywhere, {});
  expect(await userOfSession(ctx, session)).toBeNull();
  for (const now of [null, owner]) {
    expect(await endTrip(ctx, { ...(await leave({ linker: user })), user: now })).toEqual(denied("expired", true));
  }

  await ctx.db.user.update({ where: { id: user.id }, data: { disabledAt: ctx.clock.now() } });
  expect(await trip()).toEqual(denied("disabled"));
  await ctx.db.user.update({ where: { id: user.id }, data: { disabledAt: null } });

  const [{ id }] = await perform(ctx, user, listIdentities, {});
  await expect(perform(ctx, owner, unlinkIdentity, { id })).rejects.toMatchObject({ code: "not_found" });
  await expect(perform(ctx, user, unlinkIdentity, { id })).rejects.toThrow("Set a password first");
  await perform(ctx, user, changePassword, { password: "a first password" });
  const again = (await trip()).session;
  assert(again && (await userOfSession(ctx, again)));
  await perform(ctx, user, unlinkIdentity, { id });
  expect(await userOfSession(ctx, again)).toBeNull();
  expect(await trip()).toEqual(denied("stranger"));
});

test("a reset shuts out whoever linked an account or made a token, or is about to link one", async () => {
  const { ctx, owner, fake, trip, leave } = await setUp("github");
  const bob = await addUser(ctx, "bob");
  await trip({ linker: owner });
  fake.person = { id: 99, login: "intruder" };
  await trip({ linker: bob });
  const [kept, taken] = await Promise.all([owner, bob].map((user) => perform(ctx, user, createToken, { name: "x" })));
  const { url } = await perform(ctx, owner, createResetLink, bob);
  const [{ session }, underWay] = [await trip(), await leave({ linker: bob })];
  assert(session);

  await resetPassword(ctx, { token: new URL(url).searchParams.get("token"), password: "a new password" });
  expect(await endTrip(ctx, underWay)).toEqual(denied("expired", true));
  expect(await trip()).toEqual(denied("stranger"));
  expect([await userOfSession(ctx, session), await userOfToken(ctx, taken.token)]).toEqual([null, null]);
  expect(await userOfToken(ctx, kept.token)).toEqual(owner);
  expect(await perform(ctx, owner, listIdentities, {})).toHaveLength(1);
});
