import { createHash } from "node:crypto";
import { type Reasoning, reasoningOf } from "./effort";
import { serviceOf } from "./presets";
import type { Endpoint } from "./types";

/** How one model at one endpoint departs from plain OpenAI. */
export type Dialect = {
  /** Marks the opaque fields that may be replayed here. */
  origin: string;
  capField: "max_tokens" | "max_completion_tokens";
  fixedTemperature: boolean;
  /** Over Chat Completions it takes tools only with its reasoning turned off. */
  toolsForbidReasoning: boolean;
  /** The `reasoning_content` to send for a message that has none, where one is demanded. */
  blankReasoning: string | undefined;
  /** It keeps its earlier thinking only when asked to. */
  clearsThinking: boolean;
  reasoning: Reasoning;
  signsCalls: boolean;
  /** Whether a reply can begin inside a `<think>` that the server's template opened. */
  bareThinking: "never" | "possible" | "likely";
  /** `insufficient_quota` means "slow down" here, not "pay". */
  quotaIsThrottle: boolean;
  overflowsSilently: boolean;
};

function originOf({ api, baseUrl, apiKey }: Endpoint, model: string): string {
  // Encrypted reasoning opens only for the account that made it.
  const parts = [api, baseUrl, model, api === "responses" ? apiKey : ""];
  return createHash("sha256").update(parts.join("\n")).digest("hex").slice(0, 8);
}

/** The model's name counts as well as the address, since gateways pass a maker's demands on. */
export function dialectOf(endpoint: Endpoint, model: string): Dialect {
  const service = serviceOf(endpoint);
  // These two speak one way for all their models.
  const name = service === "openrouter" || service === "ollama" ? "" : model.toLowerCase();
  const openaiReasons = /^(gpt-([5-9]|[1-9]\d\d*\.)|o\d)/.test(name);
  const kimi = service === "kimi" || /kimi|moonshot/.test(name);
  const deepseek = service === "deepseek" || name.includes("deepseek");
  const gemini = endpoint.baseUrl.includes("generativelanguage.googleapis.com") || name.includes("gemini");
  const parsesThinking = service !== "custom" || gemini || /^(gpt-\d|o\d|claude)/.test(name);
  const thinker = /\br1\b|qwq|thinking|qwen3\.[5-9]/.test(name);
  return {
    origin: originOf(endpoint, model),
    capField: service === "openai" || openaiReasons ? "max_completion_tokens" : "max_tokens",
    fixedTemperature: openaiReasons || kimi,
    toolsForbidReasoning: /^gpt-(5\.([4-9]|\d\d)|[6-9])/.test(name) && !name.includes("chat"),
    // Kimi takes an empty string for a missing one.
    blankReasoning: kimi ? " " : deepseek ? "" : undefined,
    clearsThinking: service === "glm" && /^glm-(4\.[5-9]|[5-9])/.test(name),
    reasoning: reasoningOf(service, name, gemini),
    signsCalls: gemini,
    bareThinking: parsesThinking ? "never" : thinker ? "likely" : "possible",
    quotaIsThrottle: service === "qwen" || /^qw(en|q)[^/]*$/.test(name),
    overflowsSilently: service === "glm" || name.startsWith("glm-"),
  };
}
