import { expect, onTestFinished, test, vi } from "vitest";
import { checkNetwork, fetchFor, getNetwork, updateNetwork } from "@/lib/core/accounts/network";
import { createHttp } from "@/lib/platform/http/http";
import { perform } from "@/lib/platform/operation";
import { startProxy } from "../../fakes/proxy";
import { startSite } from "../../fakes/site";
import { testCtx } from "../../support/ctx";

async function setUp(lookup) {
  const site = await startSite({ "/": "home" });
  const proxy = await startProxy(site.port);
  const base = await testCtx({ env: { HTTP_PROXY: proxy.url } });
  const ctx = { ...base, http: createHttp(base.config, lookup) };
  onTestFinished(() => Promise.all([ctx.http.close(), proxy.close(), site.close()]));
  const addUser = (id, owner) => ctx.db.user.create({ data: { id, name: id, owner, createdAt: ctx.clock.now() } });
  return { ctx, owner: await addUser("owner", true), guest: await addUser("guest", false) };
}

test("the owner alone allows fake IPs, for every user", async () => {
  const { ctx, owner, guest } = await setUp(async () => ["198.18.0.7"]);
  const read = async () => (await (await fetchFor(ctx, guest))("http://site.test/")).text();
  await expect(perform(ctx, guest, updateNetwork, { allowFakeIp: true })).rejects.toMatchObject({ code: "forbidden" });
  await expect(read()).rejects.toThrow("Fake-IP proxy");
  await perform(ctx, owner, updateNetwork, { allowFakeIp: true });
  expect(await perform(ctx, guest, getNetwork, {})).toEqual({ allowFakeIp: true, proxy: true });
  expect(await read()).toBe("home");
});

test("the check looks up the given name, never a literal, and does not wait for ever", async () => {
  const answers = { "fake.test": ["198.19.0.1"], "real.test": ["93.184.216.34"] };
  const lookup = vi.fn(async (name) => answers[name] ?? new Promise(() => ctx.clock.advance(3_000)));
  const { ctx, owner } = await setUp(lookup);
  const detects = async (url) => (await perform(ctx, owner, checkNetwork, { url })).fakeIpDetected;
  expect(await detects("http://198.18.0.1")).toBe(false);
  expect(await detects("http://[::1]:11434")).toBe(false);
  expect(lookup).not.toHaveBeenCalled();
  expect(await detects("https://fake.test/v1")).toBe(true);
  expect(await detects("https://real.test/v1")).toBe(false);
  expect(await detects("https://slow.test/v1")).toBe(false);
});
