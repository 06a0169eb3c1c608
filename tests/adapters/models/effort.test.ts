import { expect, test } from "vitest";
import { EFFORTS } from "@/lib/adapters/models/types";
import { say } from "@/tests/fakes/model";
import { PROFILE_NAMES, type RigOptions, replyOf, rig } from "./rig";

const FIELDS = ["reasoning_effort", "reasoning", "thinking", "enable_thinking", "thinking_budget"];

/** What each of off, low, medium and high adds to a request, after one with no effort. */
async function sent(options: RigOptions, request = {}) {
  const { model, once } = await rig(options);
  for (const effort of [undefined, ...EFFORTS]) replyOf(await once(say("ok"), { ...request, effort }));
  return model.turns.map(({ body }) =>
    Object.fromEntries(Object.entries(body).filter(([key]) => FIELDS.includes(key))),
  );
}

const levels = (...names: string[]) => [{}, ...names.map((reasoning_effort) => ({ reasoning_effort }))];
const nested = (...names: string[]) => [{}, ...names.map((effort) => ({ reasoning: { effort } }))];
const [on, off] = [{ thinking: { type: "enabled" } }, { thinking: { type: "disabled" } }];
const kept = { thinking: { type: "enabled", clear_thinking: false } };
const nothing = [{}, {}, {}, {}, {}];
const responses = { profile: "openai", api: "responses" } as const;

test.each<[RigOptions, object[]]>([
  [{ profile: "plain" }, levels("none", "low", "medium", "high")],
  [{ profile: "ollama" }, levels("none", "low", "medium", "high")],
  [{ profile: "openrouter" }, nested("none", "low", "medium", "high")],
  [{ profile: "gemini" }, levels("low", "low", "medium", "high")],
  [responses, nested("none", "low", "medium", "high")],
  [{ ...responses, name: "gpt-5-mini" }, nested("minimal", "low", "medium", "high")],
  [{ ...responses, name: "o3" }, nested("low", "low", "medium", "high")],
  [{ ...responses, name: "gpt-5.4-pro" }, nested("medium", "medium", "medium", "high")],
  [{ ...responses, name: "gpt-4.1" }, nothing],
  [{ profile: "openai" }, Array(5).fill({ reasoning_effort: "none" })],
  [
    { profile: "deepseek" },
    [{}, off, ...["low", "high", "high"].map((reasoning_effort) => ({ ...on, reasoning_effort }))],
  ],
  [{ profile: "deepseek", api: "responses" }, nested("none", "low", "high", "high")],
  [{ profile: "kimi" }, [{}, off, on, on, on]],
  [{ profile: "kimi", name: "kimi-k3" }, levels("low", "low", "high", "high")],
  [{ profile: "kimi", name: "moonshot-v1-8k" }, nothing],
  [{ profile: "glm" }, [kept, off, kept, kept, kept]],
  [{ profile: "glm", name: "glm-5.3" }, levels("low", "low", "high", "high").map((level) => ({ ...kept, ...level }))],
  [
    { profile: "qwen" },
    [
      {},
      { enable_thinking: false },
      { enable_thinking: true, thinking_budget: 1_024 },
      { enable_thinking: true, thinking_budget: 8_192 },
      { enable_thinking: true },
    ],
  ],
  [{ profile: "qwen", name: "qwq-plus" }, nothing],
])("%j is told the effort in its own way", async (options, expected) => {
  expect(await sent(options)).toEqual(expected);
});

test("GPT-5.4 reasons over Chat Completions only without tools", async () => {
  expect(await sent({ profile: "openai" }, { tools: [] })).toEqual(levels("none", "low", "medium", "high"));
});

test.each(PROFILE_NAMES)("%s refuses no effort", async (profile) => {
  expect(await sent({ profile })).toHaveLength(5);
});
