import type { Clock } from "@/lib/platform/clock";
import type { Fetch } from "@/lib/platform/http/port";

export const PRESET_IDS = ["openai", "deepseek", "qwen", "kimi", "glm", "openrouter", "ollama", "custom"] as const;
export type PresetId = (typeof PRESET_IDS)[number];

export type Endpoint = { preset: PresetId; baseUrl: string; apiKey: string; api: "chat" | "responses" };

export type Image = { mime: string; base64: string };

export type Call = {
  /** Never empty, and unique within a thread. */
  id: string;
  /** Always a name that a provider accepts when replayed. */
  name: string;
  /** Always the JSON text of an object: the model's own bytes when those are valid. */
  arguments: string;
  /** Why the model's arguments could not be used. They are then `{}`, and the call must not run. */
  broken?: string;
};

/** JSON that a provider wants back with its message. It is replayed only to the endpoint and model that made it. */
export type Opaque = { origin: string; data: unknown };

export type Turn =
  | { role: "user"; text: string; images?: Image[] }
  | { role: "assistant"; text: string; calls: Call[]; opaque?: Opaque }
  | { role: "tool"; callId: string; text: string };

export type ToolSpec = { name: string; description: string; parameters: Record<string, unknown> };

/** How hard a model thinks before it answers. */
export const EFFORTS = ["off", "low", "medium", "high"] as const;
export type Effort = (typeof EFFORTS)[number];

export type ModelRequest = {
  model: string;
  system: string;
  turns: Turn[];
  tools: ToolSpec[];
  temperature?: number;
  maxOutputTokens?: number;
  /** Absent for the model's own default. */
  effort?: Effort;
  /** The longest silence allowed, before the response and within it. */
  timeoutMs: number;
};

export type Usage = {
  /** Includes the cached ones. */
  inputTokens: number;
  cachedTokens: number;
  /** Input that was written to the cache, which some providers charge more for. */
  cacheWriteTokens?: number;
  outputTokens: number;
  /** The charge, where the provider states it. */
  costUsd?: number;
};

export type ModelReply = {
  ok: true;
  /** Without the model's thinking. */
  text: string;
  /** Empty when truncated. */
  calls: Call[];
  /** The output cap cut it short. */
  truncated: boolean;
  opaque?: Opaque;
  usage: Usage | null;
};

export const FAULT_CODES = [
  /** Worth another try: throttling, 5xx, a time-out, a cut stream, no connection. */
  "passing",
  "bad_key",
  "no_balance",
  /** No such model or route, or a server that was started without tool calling. */
  "misconfigured",
  "overflow",
  "no_vision",
  /** Any other refusal of this request, such as a content filter. */
  "refused",
  "aborted",
] as const;
export type FaultCode = (typeof FAULT_CODES)[number];

export type ModelFault = {
  ok: false;
  code: FaultCode;
  /** The provider's words: short, on one line, and without the key. */
  detail: string;
  retryAfterMs?: number;
  /** No connection could be made or kept. */
  unreachable?: boolean;
  /** False when the provider surely did no paid work: no connection, or an error status. */
  billable: boolean;
  usage: Usage | null;
};

export type CallOptions = {
  fetch: Fetch;
  clock: Clock;
  signal: AbortSignal;
  /** Hears all of the visible text so far. */
  onText?(text: string): void;
};
