import type {
  ChatCompletionCreateParamsStreaming,
  ChatCompletionMessageParam,
} from "openai/resources/chat/completions";
import { z } from "zod";
import type { Dialect } from "./dialect";
import { dataUrl, filled } from "./draft";
import { chatEffort } from "./effort";
import { portableSchema } from "./schema";
import { idSpeller } from "./tool-calls";
import type { ModelRequest, Turn } from "./types";

export type ChatOpaque = {
  /** Vendor fields of the message. */
  fields?: Record<string, unknown>;
  /** Each call's `extra_content`, by call id. */
  extras?: [string, unknown][];
  /** The text began inside a `<think>` block. */
  bareThinking?: boolean;
};

const ChatOpaque: z.ZodType<ChatOpaque> = z.object({
  fields: z.record(z.string(), z.unknown()).optional(),
  extras: z.array(z.tuple([z.string(), z.unknown()])).optional(),
  bareThinking: z.boolean().optional(),
});

/** Google's stand-in for calls that another model made. */
const UNSIGNED = { google: { thought_signature: "skip_thought_signature_validator" } };

function opaqueOf(turn: Turn, origin: string): ChatOpaque {
  return (
    (turn.role === "assistant" && turn.opaque?.origin === origin && ChatOpaque.safeParse(turn.opaque.data).data) || {}
  );
}

/** A model's earlier replies give away what its address and name do not. */
export function learnDialect(dialect: Dialect, turns: Turn[]): Dialect {
  const seen = turns.map((turn) => opaqueOf(turn, dialect.origin));
  return {
    ...dialect,
    blankReasoning: dialect.blankReasoning ?? (seen.some(({ fields }) => fields?.reasoning_content) ? " " : undefined),
    signsCalls: dialect.signsCalls || seen.some(({ extras }) => extras),
    bareThinking: seen.some(({ bareThinking }) => bareThinking) ? "likely" : dialect.bareThinking,
  };
}

function messageOf(turn: Turn, dialect: Dialect, spell: (id: string) => string): ChatCompletionMessageParam {
  if (turn.role === "tool") return { role: "tool", tool_call_id: spell(turn.callId), content: filled(turn.text) };
  if (turn.role === "user") {
    if (!turn.images?.length) return { role: "user", content: filled(turn.text) };
    const text = turn.text.trim() ? [{ type: "text", text: filled(turn.text) } as const] : [];
    const images = turn.images.map((image) => ({ type: "image_url", image_url: { url: dataUrl(image) } }) as const);
    return { role: "user", content: [...text, ...images] };
  }
  const { fields, extras } = opaqueOf(turn, dialect.origin);
  const extraOf = new Map(extras);
  const calls = turn.calls.map(({ id, name, arguments: text }, at) => ({
    id: spell(id),
    type: "function" as const,
    function: { name, arguments: text },
    extra_content: extraOf.get(id) ?? (dialect.signsCalls && at === 0 ? UNSIGNED : undefined),
  }));
  const vendor = { reasoning_content: dialect.blankReasoning, ...fields };
  if (calls.length === 0) return { ...vendor, role: "assistant", content: filled(turn.text) };
  return { ...vendor, role: "assistant", content: turn.text.trim() ? filled(turn.text) : null, tool_calls: calls };
}

export function chatBody(request: ModelRequest, dialect: Dialect): ChatCompletionCreateParamsStreaming {
  const spell = idSpeller(request.turns, dialect.origin);
  const system = request.system.trim() ? [{ role: "system", content: filled(request.system) } as const] : [];
  const tools = request.tools.map(({ name, description, parameters }) => ({
    type: "function" as const,
    function: { name, description, parameters: portableSchema(parameters) },
  }));
  const switchedOff = request.effort === "off" && dialect.reasoning.toggle !== undefined;
  return {
    model: request.model,
    messages: [...system, ...request.turns.map((turn) => messageOf(turn, dialect, spell))],
    stream: true,
    stream_options: { include_usage: true },
    temperature: dialect.fixedTemperature ? undefined : request.temperature,
    [dialect.capField]: request.maxOutputTokens,
    ...chatEffort(dialect.reasoning, request.effort),
    ...(tools.length > 0 && { tools, ...(dialect.toolsForbidReasoning && { reasoning_effort: "none" }) }),
    ...(dialect.clearsThinking && !switchedOff && { thinking: { type: "enabled", clear_thinking: false } }),
  };
}
