import { expect, test } from "vitest";
import { listModels, probeModel } from "@/lib/adapters/models/probe";
import { PROFILE_NAMES, type RigOptions, rig } from "./rig";

async function probe(options: RigOptions) {
  const { endpoint, name, reach, send, model } = await rig(options);
  return { ...(await probeModel(endpoint, name, { ...reach, call: send })), calls: model.turns.length };
}

test.each(PROFILE_NAMES)("%s passes in three calls", async (profile) => {
  expect(await probe({ profile })).toMatchObject({ ok: true, vision: true, calls: 3 });
});

test.each<[RigOptions, object]>([
  [
    { profile: "openai", api: "responses" },
    { ok: true, vision: true },
  ],
  [{ vision: false }, { ok: true, vision: false }],
  [{ vision: "ignored" }, { ok: true, vision: false }],
  [{ tools: false }, { ok: false, code: "no_tools", calls: 1 }],
  [{ tools: "ignored" }, { ok: false, code: "no_tools", calls: 1 }],
  [
    { key: "right-key", apiKey: "wrong-key" },
    { ok: false, code: "bad_key" },
  ],
  [{}, { contextTokens: null, contextCut: false }],
  [{ profile: "kimi" }, { contextTokens: 262_144, contextCut: false }],
  [
    { profile: "vllm", contextTokens: 16_384 },
    { contextTokens: 16_384, contextCut: false },
  ],
  [{ profile: "openrouter", contextTokens: 99_000 }, { contextTokens: 99_000 }],
  [
    { profile: "llamacpp", contextTokens: 8_192 },
    { contextTokens: 8_192, contextCut: false },
  ],
  [{ profile: "ollama" }, { contextTokens: 4_096, contextCut: true }],
  [
    { profile: "ollama", baseUrl: "https://home.example/v1" },
    { contextTokens: 4_096, contextCut: true },
  ],
  [
    { profile: "ollama", contextTokens: 32_768 },
    { contextTokens: 32_768, contextCut: false },
  ],
])("%o is found to be %o", async (options, expected) => {
  expect(await probe(options)).toMatchObject(expected);
});

test("being throttled is not taken for blindness", async () => {
  const { endpoint, name, reach, send } = await rig();
  const throttled = { ok: false, code: "passing", detail: "429 Slow down", billable: false, usage: null } as const;
  const call: typeof send = async (request) => (request?.tools?.length ? send(request) : throttled);
  expect(await probeModel(endpoint, name, { ...reach, call })).toMatchObject({ ok: false, code: "passing" });
});

test("models are listed, or none when the endpoint will not say", async () => {
  const { endpoint, reach, model } = await rig({ key: "right-key" });
  expect(await listModels(endpoint, reach)).toEqual(["fake-model"]);
  expect(await listModels({ ...endpoint, apiKey: "wrong-key" }, reach)).toEqual([]);
  await model.close();
  expect(await listModels(endpoint, reach)).toEqual([]);
});
