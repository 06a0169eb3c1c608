import { estimateTokenCount } from "tokenx";
import { expect, test } from "vitest";
import { PRESETS, presetOfUrl } from "@/lib/adapters/models/presets";
import { knownContextTokens, priceUsd } from "@/lib/adapters/models/prices";
import { estimateTokens } from "@/lib/adapters/models/tokens";
import { PRESET_IDS, type PresetId } from "@/lib/adapters/models/types";

const AT = new Date("2027-01-04T12:00:00Z");
const USAGE = { inputTokens: 100_000, cachedTokens: 40_000, outputTokens: 10_000 };
const at = (preset: PresetId, baseUrl = PRESETS[preset].baseUrl) => ({ preset, baseUrl });
const local = at("custom", "http://localhost:8000/v1");

test("an override wins over the stated charge, and that over the list", () => {
  const charged = { ...USAGE, costUsd: 0.5 };
  expect(priceUsd(at("openai"), "gpt-4o", charged, AT, { input: 1, output: 2 })).toBeCloseTo(0.12);
  expect(priceUsd(at("openai"), "gpt-4o", charged, AT)).toBe(0.5);
  expect(priceUsd(at("openai"), "gpt-4o", USAGE, AT)).toBeCloseTo(0.15 + 0.05 + 0.1);
  expect(priceUsd(local, "gpt-4o", USAGE, AT)).toBeCloseTo(0.3);
});

test("the hour counts where the price depends on it", () => {
  const price = (time: string) => priceUsd(at("deepseek"), "deepseek-v4-flash", USAGE, new Date(`2027-01-04T${time}Z`));
  expect(price("02:00:00")).toBeCloseTo(2 * Number(price("12:00:00")), 6);
});

test.each([
  [at("ollama"), "gpt-oss"],
  [at("qwen"), "qwen-plus"],
  [at("openai"), "unheard-of"],
  [at("custom", "https://generativelanguage.googleapis.com/v1beta/openai"), "gemma-3"],
  [local, "deepseek-ai/DeepSeek-R1"],
  [local, "gpt-oss-20b"],
])("%o has no price for %s", (endpoint, model) => {
  expect(priceUsd(endpoint, model, USAGE, AT)).toBeNull();
});

test.each(["openai", "deepseek", "kimi", "glm", "openrouter"] as const)(
  "the suggestions for %s have prices",
  (preset) => {
    for (const model of PRESETS[preset].suggestedModels)
      expect(priceUsd(at(preset), model, USAGE, AT)).toBeGreaterThan(0);
  },
);

test("context sizes come from the list, but not for a local model", () => {
  expect(knownContextTokens(at("custom", "https://api.anthropic.com/v1/"), "claude-haiku-4-5")).toBe(200_000);
  expect(knownContextTokens(at("ollama"), "gpt-oss-20b")).toBeNull();
});

test("a preset is known by its host, and by nothing else in the address", () => {
  expect(PRESET_IDS.map((id) => presetOfUrl(PRESETS[id].baseUrl))).toEqual(PRESET_IDS);
  expect(presetOfUrl("https://api.openai.com.example/api.deepseek.com")).toBe("custom");
});

test.each(["Plain words, in a sentence. ", "明天上午九点提醒我开会。", '{"id":12345,"ok":true},\n', "a", "🌧"])(
  "a megabyte of %j is estimated as if it were all read",
  (unit) => {
    const whole = estimateTokenCount(unit.repeat(1_000)) * (1_000 / unit.length);
    expect(Math.abs(estimateTokens(unit.repeat(1e6 / unit.length)) / whole - 1)).toBeLessThan(0.15);
  },
);

test("nothing is free but nothing", () => {
  expect([estimateTokens(""), estimateTokens(" ".repeat(160))]).toEqual([0, 10]);
});
