import { expect, test } from "vitest";
import { ReportedUsage } from "@/lib/adapters/models/draft";
import { PRESETS } from "@/lib/adapters/models/presets";
import { priceUsd } from "@/lib/adapters/models/prices";

const AT = new Date("2027-01-04T12:00:00Z");
const chat = { prompt_tokens: 900, completion_tokens: 40 };
const anthropic = { cache_read_input_tokens: 600, cache_creation_input_tokens: 100 };

test.each([
  ["OpenAI, Gemini, Qwen and GLM", { ...chat, prompt_tokens_details: { cached_tokens: 600 } }, undefined],
  ["Responses", { input_tokens: 900, output_tokens: 40, input_tokens_details: { cached_tokens: 600 } }, undefined],
  ["DeepSeek", { ...chat, prompt_cache_hit_tokens: 600, prompt_tokens_details: null }, undefined],
  ["Kimi", { ...chat, cached_tokens: 600 }, undefined],
  ["paid writes", { ...chat, prompt_tokens_details: { cached_tokens: 600, cache_write_tokens: 100 } }, 100],
  ["a gateway that adds Anthropic's in", { ...chat, ...anthropic }, 100],
  ["a gateway that does not", { ...chat, prompt_tokens: 200, total_tokens: 240, ...anthropic }, 100],
  ["Anthropic's own names", { input_tokens: 200, output_tokens: 40, ...anthropic }, 100],
])("cache hits are read from %s", (_, usage, cacheWriteTokens) => {
  expect(ReportedUsage.parse(usage)).toEqual({
    inputTokens: 900,
    cachedTokens: 600,
    outputTokens: 40,
    cacheWriteTokens,
  });
});

test("hits and writes have their own prices, and cost as input where they have none", () => {
  const usage = { inputTokens: 100_000, cachedTokens: 60_000, cacheWriteTokens: 10_000, outputTokens: 0 };
  const gateway = { preset: "custom", baseUrl: "http://localhost:4000/v1" } as const;
  const openai = { preset: "openai", baseUrl: PRESETS.openai.baseUrl } as const;
  expect(priceUsd(gateway, "claude-sonnet-4-5", usage, AT)).toBeCloseTo(0.03 * 3 + 0.06 * 0.3 + 0.01 * 3.75, 6);
  expect(priceUsd(openai, "gpt-4o", usage, AT)).toBeCloseTo(0.04 * 2.5 + 0.06 * 1.25, 6);
  expect(priceUsd(gateway, "x", usage, AT, { input: 2, output: 8, cached: 0.5 })).toBeCloseTo(0.08 + 0.03, 6);
  expect(priceUsd(gateway, "x", usage, AT, { input: 2, output: 8 })).toBeCloseTo(0.2, 6);
});
