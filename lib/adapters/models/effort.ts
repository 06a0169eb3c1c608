import type { Effort, PresetId } from "./types";

/** How one model is told how hard to think. It is sent nothing that it would refuse. */
export type Reasoning = {
  /** The field that switches its thinking on and off, where that is not a level. */
  toggle?: "thinking" | "enable_thinking";
  /** Its nearest level for each effort. */
  levels: Partial<Record<Effort, string>>;
  /** The level goes in `reasoning.effort` over Chat Completions too. */
  nested?: boolean;
};

const DEAF: Reasoning = { levels: {} };
const USUAL = { off: "none", low: "low", medium: "medium", high: "high" };
const TWO = { low: "low", medium: "high", high: "high" };
/** Qwen has no levels, only a cap on thinking tokens. */
const QWEN_BUDGETS: Partial<Record<Effort, number>> = { low: 1_024, medium: 8_192 };

function openai(name: string): Reasoning {
  if (/^(chat)?gpt-[34]|chat/.test(name)) return DEAF;
  if (name.startsWith("gpt-5-pro")) return { levels: { off: "high", low: "high", medium: "high", high: "high" } };
  if (/^gpt.*-pro/.test(name)) return { levels: { ...USUAL, off: "medium", low: "medium" } };
  if (/^o\d|astra|cyber|codex|^gpt-6\.\d+-sol/.test(name)) return { levels: { ...USUAL, off: "low" } };
  return { levels: /^gpt-5(-|$)/.test(name) ? { ...USUAL, off: "minimal" } : USUAL };
}

function kimi(name: string): Reasoning {
  // It refuses `thinking` beside a level, so each model gets one or the other.
  if (/kimi-k([3-9]|\d\d)/.test(name)) return { levels: { ...TWO, off: "low" } };
  return /kimi-k2\.[56]/.test(name) ? { toggle: "thinking", levels: {} } : DEAF;
}

function glm(name: string): Reasoning {
  if (/^glm-(5\.[3-9]|[6-9])/.test(name)) return { levels: { ...TWO, off: "low" } };
  return /^glm-(4\.[5-9]|5)/.test(name) ? { toggle: "thinking", levels: {} } : DEAF;
}

/** `name` is in lower case. */
export function reasoningOf(service: PresetId, name: string, gemini: boolean): Reasoning {
  if (service === "openrouter") return { levels: USUAL, nested: true };
  if (service === "ollama") return { levels: USUAL };
  if (service === "qwen") return /thinking|qwq|\br1\b/.test(name) ? DEAF : { toggle: "enable_thinking", levels: {} };
  if (service === "deepseek" || name.startsWith("deepseek-v")) return { toggle: "thinking", levels: TWO };
  if (service === "kimi" || name.startsWith("kimi")) return kimi(name);
  if (service === "glm" || name.startsWith("glm-")) return glm(name);
  if (gemini) return { levels: { ...USUAL, off: /2\.5-flash/.test(name) ? "none" : "low" } };
  return service === "openai" || /^((chat)?gpt-\d|o\d)/.test(name) ? openai(name) : { levels: USUAL };
}

/** The fields of a Chat Completions request. */
export function chatEffort({ toggle, levels, nested }: Reasoning, effort: Effort | undefined): Record<string, unknown> {
  if (!effort) return {};
  const [on, level] = [effort !== "off", levels[effort]];
  return {
    ...(toggle === "thinking" && { thinking: { type: on ? "enabled" : "disabled" } }),
    ...(toggle === "enable_thinking" && { enable_thinking: on, thinking_budget: QWEN_BUDGETS[effort] }),
    ...(level && (nested ? { reasoning: { effort: level } } : { reasoning_effort: level })),
  };
}

/** The same for Responses, which has only levels. */
export function responsesEffort({ toggle, levels }: Reasoning, effort: Effort | undefined): Record<string, unknown> {
  const level = effort && (levels[effort] ?? (toggle && USUAL[effort]));
  return level ? { reasoning: { effort: level } } : {};
}
