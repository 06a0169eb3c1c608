import { calcPrice, type PriceCalculation } from "@pydantic/genai-prices";
import { serviceOf } from "./presets";
import type { Endpoint, PresetId, Usage } from "./types";

type Place = Pick<Endpoint, "preset" | "baseUrl">;

const PRICE_LISTS: Partial<Record<PresetId, string>> = {
  openai: "openai",
  deepseek: "deepseek",
  kimi: "moonshotai",
  glm: "zhipuai",
  openrouter: "openrouter",
};

/** A repository, a tag, a file or a parameter count: weights that someone serves, to which no list price applies. */
const WEIGHTS = /[/:]|\.gguf$|\db(\b|_)/i;

function listed(place: Place, model: string, usage: Usage, timestamp?: Date): PriceCalculation | null {
  const service = serviceOf(place);
  if (service === "ollama") return null;
  const tokens = {
    input_tokens: usage.inputTokens,
    cache_read_tokens: Math.min(usage.cachedTokens, usage.inputTokens),
    cache_write_tokens: usage.cacheWriteTokens,
    output_tokens: usage.outputTokens,
  };
  const name = model.replace(/^models\//, "");
  const providerId = PRICE_LISTS[service];
  try {
    const own = calcPrice(tokens, name, { providerApiUrl: place.baseUrl, timestamp });
    if (own) return own;
    if (providerId) return calcPrice(tokens, name, { providerId, timestamp });
    // A gateway is taken to charge what the model's maker does.
    return service === "custom" && !WEIGHTS.test(name) ? calcPrice(tokens, name, { timestamp }) : null;
  } catch {
    // The library throws on figures that it cannot price.
    return null;
  }
}

/** Dollars for one call, or null when nobody knows. `override` is in dollars per million tokens. */
export function priceUsd(
  endpoint: Place,
  model: string,
  usage: Usage,
  at: Date,
  override?: { input: number; output: number; cached?: number },
): number | null {
  if (override) {
    const { input, output, cached = input } = override;
    const hits = Math.min(usage.cachedTokens, usage.inputTokens);
    return ((usage.inputTokens - hits) * input + hits * cached + usage.outputTokens * output) / 1e6;
  }
  if (usage.costUsd !== undefined) return usage.costUsd;
  const found = listed(endpoint, model, usage, at);
  if (!found) return null;
  // The list also names models for which it has no figures.
  return Object.keys(found.model_price).length > 0 || model.endsWith(":free") ? found.total_price : null;
}

export function knownContextTokens(endpoint: Place, model: string): number | null {
  return listed(endpoint, model, { inputTokens: 0, cachedTokens: 0, outputTokens: 0 })?.model.context_window ?? null;
}
