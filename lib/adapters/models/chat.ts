import { z } from "zod";
import { type ChatOpaque, chatBody, learnDialect } from "./chat-request";
import type { Dialect } from "./dialect";
import { ArgumentText, type Draft, lenient, ReportedUsage, Timings, type Wire } from "./draft";
import { ThinkingFilter } from "./thinking";
import { PORTABLE_ID, type RawCall } from "./tool-calls";
import type { Call, ModelRequest } from "./types";

type Fields = Record<string, unknown>;
type OpenCall = RawCall & { extra?: Fields };

const text = lenient(z.string());
const fields = z.record(z.string(), z.unknown());
const parts = z
  .array(z.object({ type: text, text }))
  .transform((list) => list.map((part) => (part.type === "text" ? (part.text ?? "") : "")).join(""));

const CallDelta = z.object({
  index: lenient(z.number()),
  id: text,
  function: lenient(z.object({ name: text, arguments: ArgumentText })),
  extra_content: lenient(fields),
});

const Delta = z.object({
  content: lenient(z.union([z.string(), parts])),
  refusal: text,
  reasoning_content: text,
  reasoning: text,
  reasoning_details: lenient(z.array(fields)),
  extra_content: lenient(fields),
  tool_calls: lenient(z.array(CallDelta)),
});

const Choice = z.object({
  delta: lenient(Delta),
  /** From a server that ignores `stream`. */
  message: lenient(Delta),
  finish_reason: text,
  error: z.unknown().optional(),
  /** Kimi's place for it. */
  usage: ReportedUsage,
});

const Chunk = z.object({ choices: lenient(z.array(Choice)), usage: ReportedUsage, timings: Timings });

/** Sorts deltas into calls, although `index` may be absent or always 0, and ids absent, empty or repeated. */
function callCollector(calls: OpenCall[]): (delta: z.infer<typeof CallDelta>) => void {
  const byIndex = new Map<number | undefined, OpenCall>();
  const byId = new Map<string, OpenCall>();
  return ({ index, id = "", function: sent, extra_content }) => {
    const { name = "", arguments: more = "" } = sent ?? {};
    let call = (name ? undefined : byId.get(id)) ?? byIndex.get(index);
    const otherId = id && call?.id && id !== call.id;
    const startsOver = (open: OpenCall): boolean =>
      name !== open.name || (more.startsWith("{") && open.arguments.trimEnd().endsWith("}"));
    if (!call || otherId || (name && call.name && startsOver(call))) {
      call = { id, name, arguments: "" };
      calls.push(call);
    }
    call.id ||= id;
    call.name ||= name;
    call.arguments += more;
    call.extra ??= extra_content;
    byIndex.set(index, call).set(undefined, call);
    if (id) byId.set(id, call);
  };
}

/** OpenRouter streams a block of reasoning in pieces, and wants it back whole with its signature. */
function addDetail(details: Fields[], piece: Fields): void {
  const last = details.at(-1);
  const key = piece.type === "reasoning.text" ? "text" : piece.type === "reasoning.summary" ? "summary" : undefined;
  if (!key || !last || last.type !== piece.type || last.index !== piece.index || last.signature) {
    details.push(piece);
    return;
  }
  const joined = `${last[key] ?? ""}${piece[key] ?? ""}`;
  Object.assign(last, Object.fromEntries(Object.entries(piece).filter(([, value]) => value)), { [key]: joined });
}

export function chatWire(request: ModelRequest, known: Dialect): Wire {
  const dialect = learnDialect(known, request.turns);
  const body = chatBody(request, dialect);
  const calls: OpenCall[] = [];
  const draft: Draft = { text: new ThinkingFilter(dialect.bareThinking), calls, size: 0, usage: null };
  const collect = callCollector(calls);
  const thought = { reasoning_content: "", reasoning: "" };
  const details: Fields[] = [];
  let extra: Fields | undefined;

  function take(delta: z.infer<typeof Delta>): void {
    const { content = "", refusal = "", reasoning_content = "", reasoning = "", reasoning_details = [] } = delta;
    if (reasoning_content || reasoning || reasoning_details.length > 0) draft.text.parsedByServer();
    thought.reasoning_content += reasoning_content;
    thought.reasoning += reasoning;
    for (const piece of reasoning_details) addDetail(details, piece);
    extra ??= delta.extra_content;
    draft.text.push(content + refusal);
    const detailed = reasoning_details.map((piece) => piece.text ?? piece.summary ?? piece.data).join("");
    draft.size += content.length + refusal.length + (reasoning_content || reasoning || detailed).length;
    for (const call of delta.tool_calls ?? []) {
      collect(call);
      draft.size += call.function?.arguments.length ?? 0;
    }
  }

  function hear(event: unknown): void {
    const { choices: [choice] = [], usage, timings } = Chunk.safeParse(event).data ?? {};
    draft.usage = usage ?? choice?.usage ?? draft.usage;
    if (draft.usage && timings?.cache_n)
      draft.usage.cachedTokens ||= Math.min(timings.cache_n, draft.usage.inputTokens);
    if (!choice) return;
    const { delta, message } = choice;
    if (delta) take(delta);
    else if (message) take({ ...message, tool_calls: message.tool_calls?.map((call, index) => ({ ...call, index })) });
    draft.finish ||= choice.finish_reason;
    draft.error ??= choice.error;
  }

  function opaque(settled: Call[]): ChatOpaque | undefined {
    const vendor = Object.entries({
      reasoning_content: thought.reasoning_content,
      reasoning: !thought.reasoning_content && details.length === 0 && thought.reasoning,
      reasoning_details: details.length > 0 && details,
      extra_content: extra,
    }).filter(([, value]) => value);
    const extras = settled.flatMap(({ id }, at): [string, unknown][] =>
      calls[at]?.extra ? [[id, calls[at].extra]] : [],
    );
    const data = {
      ...(vendor.length > 0 && { fields: Object.fromEntries(vendor) }),
      ...(extras.length > 0 && { extras }),
      ...(draft.text.beganInside && { bareThinking: true }),
    };
    // Even with no data, the origin tells whom an odd id may go back to.
    return Object.keys(data).length > 0 || settled.some(({ id }) => !PORTABLE_ID.test(id)) ? data : undefined;
  }

  return { draft, send: (client) => client.chat.completions.create(body), hear, opaque };
}
