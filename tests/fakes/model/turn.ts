import type { IncomingHttpHeaders } from "node:http";
import { z } from "zod";

export type Api = "chat" | "responses";
type Fields = Record<string, unknown>;

export type Message = {
  role: string;
  text: string;
  /** Data URLs. */
  images: string[];
  calls: { id: string; name: string; arguments: string; raw: Fields }[];
  callId?: string;
  raw: Fields;
};

/** One request, read the same way for both APIs. */
export type ModelTurn = {
  api: Api;
  body: Fields;
  headers: IncomingHttpHeaders;
  model: string;
  /** The names of the tools on offer. */
  tools: string[];
  schemas: unknown[];
  /** The system message comes first. */
  messages: Message[];
  /** All messages' text. */
  text: string;
  /** Every tool result, oldest first. */
  results: string[];
  /** The marker whose script answered. */
  marker?: string;
  /** `performance.now()` when the last of its bytes had arrived. */
  arrivedAt: number;
  /** Resolves if the client leaves before the reply has ended. */
  aborted: Promise<void>;
};

const Part = z.looseObject({
  text: z.string().optional(),
  image_url: z.union([z.string(), z.object({ url: z.string() }).transform(({ url }) => url)]).optional(),
});
const Content = z.union([z.string().transform((text) => [Part.parse({ text })]), z.array(Part)]).nullish();
const Tool = z.looseObject({ name: z.string(), parameters: z.unknown() });
const ToolCall = z.looseObject({
  id: z.string(),
  type: z.literal("function"),
  function: z.object({ name: z.string(), arguments: z.string() }),
});

const Chat = z.object({
  model: z.string().min(1),
  tools: z
    .array(z.object({ type: z.literal("function"), function: Tool }))
    .min(1)
    .optional(),
  messages: z
    .array(
      z.looseObject({
        role: z.enum(["system", "user", "assistant", "tool"]),
        content: Content,
        tool_calls: z.array(ToolCall).min(1).optional(),
        tool_call_id: z.string().optional(),
      }),
    )
    .min(1),
});

const Responses = z.object({
  model: z.string().min(1),
  instructions: z.string().optional(),
  tools: z.array(Tool).optional(),
  input: z.array(
    z.union([
      z.looseObject({ type: z.literal("reasoning"), summary: z.array(z.unknown()) }),
      z.looseObject({ type: z.literal("function_call"), call_id: z.string(), name: z.string(), arguments: z.string() }),
      z.looseObject({ type: z.literal("function_call_output"), call_id: z.string(), output: z.string() }),
      z.looseObject({ type: z.literal("message").default("message"), role: z.string(), content: Content }),
    ]),
  ),
});

function message(role: string, parts: z.infer<typeof Content>, raw: Fields = {}): Message {
  const text = (parts ?? []).map((part) => part.text ?? "").join("");
  return { role, text, images: (parts ?? []).flatMap((part) => part.image_url ?? []), calls: [], raw };
}

function readChat(body: Fields) {
  const { model, tools = [], messages } = Chat.parse(body);
  return {
    model,
    tools: tools.map((tool) => tool.function),
    messages: messages.map((raw) => ({
      ...message(raw.role, raw.content, raw),
      calls: (raw.tool_calls ?? []).map((call) => ({ id: call.id, ...call.function, raw: call })),
      callId: raw.tool_call_id,
    })),
  };
}

function readResponses(body: Fields) {
  const { model, tools = [], instructions, input } = Responses.parse(body);
  const messages = instructions ? [message("system", [{ text: instructions }])] : [];
  for (const item of input) {
    if (item.type === "message") messages.push(message(item.role, item.content, item));
    if (item.type === "function_call_output") {
      messages.push({ ...message("tool", [{ text: item.output }], item), callId: item.call_id });
    }
    if (item.type === "function_call") {
      if (messages.at(-1)?.role !== "assistant") messages.push(message("assistant", []));
      messages.at(-1)?.calls.push({ id: item.call_id, name: item.name, arguments: item.arguments, raw: item });
    }
  }
  return { model, tools, messages };
}

/** Throws when the body is not a request of that API. */
export function readTurn(request: Pick<ModelTurn, "api" | "body" | "headers" | "aborted" | "arrivedAt">): ModelTurn {
  const { model, tools, messages } = request.api === "chat" ? readChat(request.body) : readResponses(request.body);
  return {
    ...request,
    model,
    messages,
    tools: tools.map((tool) => tool.name),
    schemas: tools.map((tool) => tool.parameters),
    text: messages.map(({ text }) => text).join("\n"),
    results: messages.filter(({ role }) => role === "tool").map(({ text }) => text),
  };
}

export const tokensOf = (text: string): number => Math.ceil(Buffer.byteLength(text) / 4);

export function inputTokensOf(turn: ModelTurn): number {
  const calls = turn.messages.flatMap((item) => item.calls.map((call) => call.arguments));
  return tokensOf(turn.text + calls.join("") + JSON.stringify(turn.schemas));
}
