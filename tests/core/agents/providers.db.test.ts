import { expect, test } from "vitest";
import { getAgent, updateAgent } from "@/lib/core/agents/agents";
import {
  createProvider,
  deleteProvider,
  endpointOf,
  listProviders,
  requireProvider,
  syncEnvProvider,
  updateProvider,
} from "@/lib/core/agents/providers";
import { loadConfig } from "@/lib/platform/config";
import { transact } from "@/lib/platform/db/transact";
import { createSecrets } from "@/lib/platform/secrets";
import { setUp } from "./support";

const KEY = "sk-first-0123456789";
const LOCAL = { baseUrl: "http://127.0.0.1:8001/v1", apiKey: KEY, model: { name: "small" } };
const ENV = { OPENAI_BASE_URL: LOCAL.baseUrl, OPENAI_API_KEY: KEY, OPENAI_MODEL: "small" };

const keyOf = async (ctx, user, id) => endpointOf(ctx, await requireProvider(ctx, user.id, id)).apiKey;

function restart(ctx, user, env) {
  const config = { ...ctx.config, defaultModel: loadConfig(env).defaultModel };
  return transact({ ...ctx, config }, "inbound", (tx) => syncEnvProvider(tx, user.id));
}

test("a preset fills in the rest, and a key is stored sealed and never returned", async () => {
  const { ctx, owner } = await setUp();
  const made = await owner.does(createProvider, { preset: "ollama", apiKey: KEY, model: { name: "qwen3" } });
  expect(made).toMatchObject({ name: "Ollama", baseUrl: "http://localhost:11434/v1", concurrency: 1, hasKey: true });
  expect(JSON.stringify([made, await owner.does(listProviders), await ctx.db.provider.findMany()])).not.toContain(KEY);
  expect(await keyOf(ctx, owner, made.id)).toBe(KEY);
});

test("an address and a key work as people paste them, and what cannot work is refused by name", async () => {
  const { ctx, owner } = await setUp();
  const pasted = { baseUrl: " http：//127.0.0.1：8001/v1/chat/completions/ ", apiKey: `Bearer ${KEY}\n` };
  const made = await owner.does(createProvider, { ...LOCAL, ...pasted });
  expect(made).toMatchObject({ preset: "custom", name: "127.0.0.1:8001", baseUrl: LOCAL.baseUrl });
  expect(await keyOf(ctx, owner, made.id)).toBe(KEY);
  for (const baseUrl of [undefined, "127.0.0.1/v1", "ftp://127.0.0.1", "http://me:secret@127.0.0.1"]) {
    await expect(owner.does(createProvider, { ...LOCAL, baseUrl })).rejects.toThrow(/^baseUrl:/);
  }
  await expect(owner.does(createProvider, { ...LOCAL, apiKey: "sk-密钥" })).rejects.toThrow(/^apiKey:/);
});

test("a key stays through other changes, and is dropped with its address", async () => {
  const { ctx, owner } = await setUp();
  const { id } = await owner.does(createProvider, LOCAL);
  await owner.does(updateProvider, { id, baseUrl: `${LOCAL.baseUrl}/`, api: "responses", concurrency: 2 });
  expect(await keyOf(ctx, owner, id)).toBe(KEY);
  expect(await owner.does(updateProvider, { id, baseUrl: "http://127.0.0.1:8002/v1" })).toMatchObject({
    hasKey: false,
  });
  expect(await owner.does(updateProvider, { id, baseUrl: LOCAL.baseUrl })).toMatchObject({ hasKey: false });
});

test("a name and a limit follow the service unless the person chose them", async () => {
  const { owner } = await setUp();
  const { id } = await owner.does(createProvider, LOCAL);
  expect(await owner.does(updateProvider, { id, preset: "ollama" })).toMatchObject({ name: "Ollama", concurrency: 1 });
  await owner.does(updateProvider, { id, name: "Attic", concurrency: 3 });
  expect(await owner.does(updateProvider, { id, preset: "kimi" })).toMatchObject({ name: "Attic", concurrency: 3 });
});

test("a key that was sealed under a lost secret can be entered again, here or in the environment", async () => {
  const { ctx, owner } = await setUp();
  const { id } = await owner.does(createProvider, LOCAL);
  await restart(ctx, owner, ENV);
  ctx.secrets = createSecrets("another secret altogether");
  await owner.does(updateProvider, { id, apiKey: "sk-second" });
  await restart(ctx, owner, ENV);
  expect([await keyOf(ctx, owner, id), await keyOf(ctx, owner, `env-${owner.id}`)]).toEqual(["sk-second", KEY]);
});

test("deleting a provider returns its agents to the default, and leaves their other choices", async () => {
  const { owner } = await setUp();
  const [gone, kept] = [await owner.does(createProvider, LOCAL), await owner.does(createProvider, LOCAL)];
  const fallbackModel = { providerId: kept.id, name: "spare" };
  await owner.does(updateAgent, { id: "assistant", model: { providerId: gone.id, name: "big" }, fallbackModel });
  await owner.does(deleteProvider, { id: gone.id });
  expect(await owner.does(getAgent, { id: "assistant" })).toMatchObject({ model: null, fallbackModel });
});

test("another user's provider does not exist", async () => {
  const { owner, guest } = await setUp();
  const { id } = await owner.does(createProvider, LOCAL);
  expect(await guest.does(listProviders)).toEqual([]);
  await expect(guest.does(updateProvider, { id, concurrency: 1 })).rejects.toMatchObject({ code: "not_found" });
  await expect(guest.does(deleteProvider, { id })).rejects.toMatchObject({ code: "not_found" });
});

test("the environment alone sets its provider's address, key and model", async () => {
  const { ctx, owner } = await setUp();
  await restart(ctx, owner, ENV);
  const [{ id }] = await owner.does(listProviders);
  for (const change of [{ baseUrl: "http://127.0.0.1:8002/v1" }, { apiKey: "sk-other" }, { model: { name: "big" } }]) {
    await expect(owner.does(updateProvider, { id, ...change })).rejects.toThrow("OPENAI_*");
  }
  await expect(owner.does(deleteProvider, { id })).rejects.toThrow("OPENAI_*");
  await restart(ctx, owner, {});
  expect(await owner.does(listProviders)).toEqual([]);
});

test("what the environment does not set outlives a restart and a new key, but not its model", async () => {
  const { ctx, owner } = await setUp();
  await restart(ctx, owner, ENV);
  const [{ id }] = await owner.does(listProviders);
  const chosen = { concurrency: 3, model: { name: "small", contextTokens: 32_000, price: { input: 1, output: 2 } } };
  await owner.does(updateProvider, { id, ...chosen });
  await restart(ctx, owner, { ...ENV, OPENAI_API_KEY: "sk-second" });
  expect(await owner.does(listProviders)).toMatchObject([{ fromEnv: true, ...chosen }]);
  expect(await keyOf(ctx, owner, id)).toBe("sk-second");
  await restart(ctx, owner, { ...ENV, OPENAI_MODEL: "big" });
  expect((await owner.does(listProviders))[0].model).toEqual({ name: "big" });
});
