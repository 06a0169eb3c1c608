import type { ResponseCreateParamsStreaming, ResponseInputItem } from "openai/resources/responses/responses";
import { z } from "zod";
import type { Dialect } from "./dialect";
import { ArgumentText, type Draft, dataUrl, filled, lenient, ReportedUsage, type Wire } from "./draft";
import { responsesEffort } from "./effort";
import { portableSchema } from "./schema";
import { ThinkingFilter } from "./thinking";
import { idSpeller } from "./tool-calls";
import type { Call, ModelRequest, Turn } from "./types";

const text = lenient(z.string());
const Items = z.array(z.looseObject({ type: z.string() }));
type Item = z.infer<typeof Items>[number];

const FunctionCall = z.object({ call_id: text, name: text, arguments: ArgumentText });
const Parts = z.array(z.object({ text, refusal: text })).catch([]);

const Result = z.object({
  status: text,
  output: lenient(Items),
  error: z.unknown().optional(),
  incomplete_details: lenient(z.object({ reason: text })),
  usage: ReportedUsage,
});

const StreamEvent = z.object({ type: text, delta: text, item: lenient(Items.element), response: lenient(Result) });

const isCall = (item: Item): boolean => item.type === "function_call";
const textOf = (item: Item): string =>
  Parts.parse(item.content)
    .map((part) => part.text ?? part.refusal ?? "")
    .join("");

function itemsOf(turn: Turn, origin: string, spell: (id: string) => string): ResponseInputItem[] {
  if (turn.role === "tool") {
    return [{ type: "function_call_output", call_id: spell(turn.callId), output: filled(turn.text) }];
  }
  if (turn.role === "user") {
    if (!turn.images?.length) return [{ role: "user", content: filled(turn.text) }];
    const words = turn.text.trim() ? [{ type: "input_text", text: filled(turn.text) } as const] : [];
    const images = turn.images.map(
      (image) => ({ type: "input_image", image_url: dataUrl(image), detail: "auto" }) as const,
    );
    return [{ role: "user", content: [...words, ...images] }];
  }
  const calls = turn.calls.map(
    ({ id, name, arguments: json }) => ({ type: "function_call", call_id: spell(id), name, arguments: json }) as const,
  );
  const own = turn.opaque?.origin === origin ? Items.safeParse(turn.opaque.data).data : undefined;
  if (own?.filter(isCall).length === calls.length) {
    // The provider's own items, as it sent them; only the calls come from the thread.
    return own.map((item) => (isCall(item) ? { ...item, ...calls.shift() } : item)) as ResponseInputItem[];
  }
  return calls.length > 0 && !turn.text.trim() ? calls : [{ role: "assistant", content: filled(turn.text) }, ...calls];
}

function responsesBody(request: ModelRequest, dialect: Dialect): ResponseCreateParamsStreaming {
  const spell = idSpeller(request.turns, dialect.origin);
  const tools = request.tools.map(({ name, description, parameters }) => ({
    type: "function" as const,
    name,
    description,
    parameters: portableSchema(parameters),
    strict: false,
  }));
  return {
    model: request.model,
    instructions: request.system.toWellFormed() || undefined,
    input: request.turns.flatMap((turn) => itemsOf(turn, dialect.origin, spell)),
    tools: tools.length > 0 ? tools : undefined,
    temperature: dialect.fixedTemperature ? undefined : request.temperature,
    max_output_tokens: request.maxOutputTokens,
    ...responsesEffort(dialect.reasoning, request.effort),
    stream: true,
    store: false,
    // OpenAI's older models do not reason, and refuse to be asked for it.
    include: /^(chat)?gpt-[34]/.test(request.model) ? undefined : ["reasoning.encrypted_content"],
  };
}

/** Nothing is stored at the provider, so reasoning can go back only with its content and with what followed it. */
function replayable(items: Item[]): boolean {
  const whole = (item: Item): boolean =>
    isCall(item) || Boolean(item.type === "reasoning" && item.encrypted_content) || textOf(item).trim() !== "";
  return items.length > 0 && items.every(whole) && items.at(-1)?.type !== "reasoning";
}

export function responsesWire(request: ModelRequest, dialect: Dialect): Wire {
  const body = responsesBody(request, dialect);
  const draft: Draft = { text: new ThinkingFilter(dialect.bareThinking), calls: [], size: 0, usage: null };
  let items: Item[] = [];
  let streamedText = false;

  function conclude(result: z.infer<typeof Result>, status = result.status): void {
    if (result.output?.length) items = result.output;
    const whole = items
      .filter(({ type }) => type === "message")
      .map(textOf)
      .join("\n\n");
    if (!streamedText) draft.text.push(whole);
    draft.calls = items.filter(isCall).map((item) => {
      const { call_id: id = "", name = "", arguments: json } = FunctionCall.parse(item);
      return { id, name, arguments: json };
    });
    draft.size = Math.max(
      draft.size,
      draft.calls.reduce((size, call) => size + call.arguments.length, whole.length),
    );
    draft.usage = result.usage ?? null;
    draft.error = result.error;
    const reason = result.incomplete_details?.reason === "content_filter" ? "content_filter" : "length";
    draft.finish = status === "completed" ? "stop" : status === "incomplete" ? reason : "error";
  }

  function hear(event: unknown): void {
    const { type, delta = "", item, response } = StreamEvent.safeParse(event).data ?? {};
    draft.size += delta.length;
    if (type === "error") draft.error = event;
    if (type?.startsWith("response.reasoning") || item?.type === "reasoning") draft.text.parsedByServer();
    if (type === "response.output_item.added" && item?.type === "message" && streamedText) draft.text.push("\n\n");
    if (type === "response.output_item.done" && item) items.push(item);
    if (type === "response.output_text.delta" || type === "response.refusal.delta") {
      streamedText = true;
      draft.text.push(delta);
    }
    const status = /^response\.(completed|incomplete|failed)$/.exec(type ?? "")?.[1];
    if (status) conclude(response ?? Result.parse({}), status);
    // From a server that ignores `stream`.
    const whole = type === undefined ? Result.safeParse(event).data : undefined;
    if (whole?.status) conclude(whole);
  }

  function opaque(calls: Call[]): Item[] | undefined {
    if (draft.finish !== "stop" || calls.length !== draft.calls.length || !replayable(items)) return undefined;
    return items.map(({ arguments: _stored, ...item }) => item);
  }

  return { draft, send: (client) => client.responses.create(body), hear, opaque };
}
