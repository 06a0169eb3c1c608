import { type Endpoint, PRESET_IDS, type PresetId } from "./types";

export type Preset = {
  label: string;
  /** Empty for `custom`. */
  baseUrl: string;
  api: Endpoint["api"];
  /** The first is the default. */
  suggestedModels: string[];
  needsKey: boolean;
  /** How many calls it takes at once. */
  concurrency: number;
  /** Where a person gets a key. */
  keyUrl: string | null;
};

const hosted = { api: "chat", needsKey: true, concurrency: 8 } as const;
const keyless = { api: "chat", needsKey: false, keyUrl: null } as const;

export const PRESETS: Record<PresetId, Preset> = {
  openai: {
    ...hosted,
    label: "OpenAI",
    baseUrl: "https://api.openai.com/v1",
    api: "responses",
    suggestedModels: ["gpt-5.6-terra", "gpt-5.6-luna", "gpt-5.6-sol"],
    keyUrl: "https://platform.openai.com/api-keys",
  },
  deepseek: {
    ...hosted,
    label: "DeepSeek",
    baseUrl: "https://api.deepseek.com/v1",
    suggestedModels: ["deepseek-flash", "deepseek-v4-pro"],
    keyUrl: "https://platform.deepseek.com/api_keys",
  },
  qwen: {
    ...hosted,
    label: "Qwen",
    baseUrl: "https://dashscope.aliyuncs.com/compatible-mode/v1",
    suggestedModels: ["qwen-plus", "qwen-flash", "qwen-max"],
    keyUrl: "https://bailian.console.aliyun.com/?tab=model#/api-key",
  },
  kimi: {
    ...hosted,
    label: "Kimi",
    baseUrl: "https://api.moonshot.cn/v1",
    suggestedModels: ["kimi-k2.6", "kimi-k3"],
    keyUrl: "https://platform.moonshot.cn/console/api-keys",
  },
  glm: {
    ...hosted,
    label: "GLM",
    baseUrl: "https://open.bigmodel.cn/api/paas/v4",
    suggestedModels: ["glm-5.3", "glm-5.3-flash"],
    keyUrl: "https://open.bigmodel.cn/usercenter/proj-mgmt/apikeys",
  },
  openrouter: {
    ...hosted,
    label: "OpenRouter",
    baseUrl: "https://openrouter.ai/api/v1",
    suggestedModels: ["anthropic/claude-sonnet-5.5", "deepseek/deepseek-v4-flash"],
    keyUrl: "https://openrouter.ai/keys",
  },
  ollama: {
    ...keyless,
    label: "Ollama",
    baseUrl: "http://localhost:11434/v1",
    suggestedModels: ["gemma4", "qwen3"],
    concurrency: 1,
  },
  custom: { ...keyless, label: "Custom", baseUrl: "", suggestedModels: [], concurrency: 8 },
};

const HOSTS: Partial<Record<PresetId, RegExp>> = {
  openai: /(^|\.)api\.openai\.com$/,
  deepseek: /^api\.deepseek\.com$/,
  qwen: /(^|\.)dashscope(-\w+)?\.aliyuncs\.com$/,
  kimi: /^api\.(moonshot\.(cn|ai)|kimi\.com)$/,
  glm: /^(open\.bigmodel\.cn|api\.z\.ai)$/,
  openrouter: /(^|\.)openrouter\.ai$/,
  ollama: /:11434$/,
};

export function presetOfUrl(baseUrl: string): PresetId {
  const host = URL.canParse(baseUrl) ? new URL(baseUrl).host : "";
  return PRESET_IDS.find((id) => HOSTS[id]?.test(host)) ?? "custom";
}

/** The service behind an endpoint: a known address says more than the preset that was picked. */
export function serviceOf({ preset, baseUrl }: Pick<Endpoint, "preset" | "baseUrl">): PresetId {
  const found = presetOfUrl(baseUrl);
  return found === "custom" ? preset : found;
}
