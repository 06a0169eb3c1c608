import { expect, onTestFinished, test } from "vitest";
import { createProvider } from "@/lib/core/agents/providers";
import { listProviderModels, testProvider } from "@/lib/core/runs/test-provider";
import { type ModelOptions, startModel } from "../../fakes/model";
import { setUp } from "./support";

async function serve(options?: ModelOptions) {
  const fake = await startModel(options);
  onTestFinished(fake.close);
  return { fake, target: { baseUrl: fake.url, apiKey: fake.key, model: { name: fake.name } } };
}

test("a test says what the model can do, meters each call and saves no provider", async () => {
  const { ctx, owner } = await setUp();
  const { fake, target } = await serve({ vision: false, contextTokens: 32_768 });
  const found = { ok: true, vision: false, contextTokens: 32_768, contextCut: false, priced: false };
  expect(await owner.does(testProvider, target)).toEqual(found);
  expect(await ctx.db.step.count({ where: { userId: owner.id, kind: "probe" } })).toBe(fake.turns.length);
  expect(await ctx.db.provider.count()).toBe(0);
  const model = { ...target.model, price: { input: 0, output: 0 } };
  expect(await owner.does(testProvider, { ...target, model })).toEqual({ ...found, priced: true });
});

test.each([
  [{ key: "sk-right" }, "bad_key", "refused the API key"],
  [{ tools: false }, "no_tools", "tool calling"],
  [{ tools: "ignored" }, "no_tools", "tool calling"],
] as const)("with %o it fails in words", async (options, code, words) => {
  const { owner } = await setUp();
  const { target } = await serve(options);
  const result = await owner.does(testProvider, { ...target, apiKey: "sk-wrong" });
  expect(result).toMatchObject({ ok: false, code, message: expect.stringContaining(words) });
});

test("a stored key goes to its own address and to no other", async () => {
  const { owner } = await setUp();
  const [home, elsewhere] = [await serve({ key: "sk-stored-0123456789" }), await serve()];
  const { id: providerId } = await owner.does(createProvider, home.target);
  const { model } = home.target;
  expect(await owner.does(testProvider, { providerId, model })).toMatchObject({ ok: true });
  expect(await owner.does(listProviderModels, { providerId })).toEqual([model.name]);
  expect(await owner.does(testProvider, { providerId, model, baseUrl: elsewhere.fake.url })).toMatchObject({
    ok: true,
  });
  expect(JSON.stringify(elsewhere.fake.turns.map(({ headers }) => headers))).not.toContain(home.fake.key);
});

test("a guest reaches neither a private address nor the owner's provider", async () => {
  const { owner, guest } = await setUp();
  const { fake, target } = await serve();
  const { id: providerId } = await owner.does(createProvider, target);
  expect(await guest.does(testProvider, target)).toMatchObject({ ok: false });
  expect(await guest.does(listProviderModels, target)).toEqual([]);
  await expect(guest.does(testProvider, { providerId, model: target.model })).rejects.toMatchObject({
    code: "not_found",
  });
  expect(fake.turns).toEqual([]);
});
