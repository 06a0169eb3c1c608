import { DETAILS, type Profile, SIGNATURE, THOUGHT } from "./profiles";
import type { Reply } from "./replies";
import { inputTokensOf, type ModelTurn, tokensOf } from "./turn";

type Event = Record<string, unknown>;
/** A cut or stalled stream stops after `start`. `whole` answers a request that does not stream. */
export type Wire = { start: Event[]; end: (Event | "[DONE]")[]; whole: Event };
type Scene = { turn: ModelTurn; reply: Reply; profile: Profile; serial(): number };

/** Small pieces, so that tags and JSON are split; a long text still makes few. */
function pieces(text: string): string[] {
  const characters = [...text];
  const size = Math.max(5, Math.ceil(characters.length / 200));
  const count = Math.ceil(characters.length / size);
  return Array.from({ length: count }, (_, at) => characters.slice(at * size, (at + 1) * size).join(""));
}

function contentOf({ turn, reply, profile, serial }: Scene) {
  const calls = (reply.calls ?? []).map(({ name, args = {}, id }, at) => ({
    id: id ?? (profile.id ? profile.id(name, serial(), at) : `call_${serial()}`),
    name,
    args,
    json: typeof args === "string" ? args : JSON.stringify(args),
  }));
  const output = tokensOf((reply.text ?? "") + calls.map(({ json }) => json).join(""));
  const usage = reply.usage === null ? null : { input: inputTokensOf(turn), cached: 0, output, ...reply.usage };
  return { calls, usage, text: reply.text ?? "", thought: reply.thinking ?? THOUGHT };
}
type Content = ReturnType<typeof contentOf>;

function thinkingDeltas({ thinking }: Profile, thought: string): Event[] {
  if (thinking === "reasoning_content" || thinking === "reasoning") {
    return pieces(thought).map((piece) => ({ content: null, [thinking]: piece }));
  }
  if (thinking !== "reasoning_details") return [];
  const text = { type: "reasoning.text", index: 0 };
  return [
    ...pieces(THOUGHT).map((piece) => ({
      reasoning: piece,
      reasoning_details: [{ type: text.type, text: piece, signature: "", index: 0 }],
    })),
    { reasoning_details: [{ ...text, signature: SIGNATURE }] },
    { reasoning_details: DETAILS.slice(1) },
  ];
}

function callDeltas(profile: Profile, calls: Content["calls"]): Event[] {
  const heads = calls.map(({ id, name, args, json }, at) => ({
    index: profile.index ? { none: undefined, zero: 0 }[profile.index] : at,
    id,
    type: "function",
    function: { name, arguments: profile.whole ? { text: json, object: args }[profile.whole] : "" },
    extra_content: profile.signs && at === 0 ? { google: { thought_signature: SIGNATURE } } : undefined,
  }));
  const blank = profile.blanks ? "" : undefined;
  const rest = (profile.whole ? [] : calls)
    .flatMap(({ json }, index) => pieces(json).map((piece, round) => ({ index, piece, round })))
    .sort((a, b) => a.round - b.round)
    .map(({ index, piece }) => ({ index, id: blank, function: { name: blank, arguments: piece } }));
  return [...heads, ...rest].map((delta) => ({ tool_calls: [delta] }));
}

function chatUsage(profile: Profile, { input, cached, output, cost }: NonNullable<Content["usage"]>): Event {
  const base = { prompt_tokens: input, completion_tokens: output, total_tokens: input + output };
  if (profile.usage === "deepseek") return { ...base, prompt_cache_hit_tokens: cached };
  if (profile.usage === "in_choice") return { ...base, cached_tokens: cached };
  if (profile.usage === "timings") return base;
  const charge = cost ?? (profile.usage === "with_cost" ? 0.001 : undefined);
  return { ...base, prompt_tokens_details: { cached_tokens: cached }, cost: charge };
}

function chatWire(scene: Scene): Wire {
  const { turn, reply, profile } = scene;
  const { calls, usage: counted, text, thought } = contentOf(scene);
  const opening = profile.thinking === "closing_tag" ? "" : "<think>";
  const inline = profile.thinking === "tags" || profile.thinking === "closing_tag";
  const content = inline ? `${opening}${thought}</think>\n\n${text}` : text;
  const finish_reason = reply.finish ?? (calls.length > 0 && !profile.stopsOnCalls ? "tool_calls" : "stop");
  const usage = counted ? chatUsage(profile, counted) : undefined;
  const head = { id: "chatcmpl-1", object: "chat.completion.chunk", model: turn.model };
  const chunk = (delta: Event, more?: Event) => ({
    ...head,
    choices: [{ index: 0, delta, finish_reason: null, ...more }],
  });
  const deltas = [
    { role: "assistant", content: "" },
    ...thinkingDeltas(profile, thought),
    ...pieces(content).map((piece) => ({ content: piece })),
    ...callDeltas(profile, calls),
  ];
  const timings = profile.usage === "timings" ? { cache_n: counted?.cached } : undefined;
  const asked = (turn.body.stream_options as Event | undefined)?.include_usage;
  const finish =
    profile.usage === "in_choice"
      ? [chunk({}, { finish_reason, usage })]
      : [chunk({}, { finish_reason }), ...(usage && asked ? [{ ...head, choices: [], usage, timings }] : [])];
  const tool_calls = calls.map(({ id, name, json }) => ({ id, type: "function", function: { name, arguments: json } }));
  const message = { role: "assistant", content, ...(calls.length > 0 && { tool_calls }) };
  const failed = reply.lateError && { error: reply.lateError };
  return {
    start: deltas.map((delta) => chunk(delta)),
    end: failed ? [failed] : [...finish, "[DONE]"],
    whole: failed ?? {
      ...head,
      object: "chat.completion",
      choices: [{ index: 0, message, finish_reason }],
      usage,
      timings,
    },
  };
}

function responsesWire(scene: Scene): Wire {
  const { turn, reply, serial } = scene;
  const { calls, usage, text } = contentOf(scene);
  const start: Event[] = [{ type: "response.created", response: { status: "in_progress", output: [] } }];
  const output: Event[] = [];
  const add = (item: Event, empty: Event, event = "", streamed = "") => {
    const place = { output_index: output.push(item) - 1 };
    start.push(
      { type: "response.output_item.added", ...place, item: { ...item, ...empty } },
      ...pieces(streamed).map((delta) => ({ type: `response.${event}.delta`, ...place, item_id: item.id, delta })),
      { type: "response.output_item.done", ...place, item },
    );
  };
  const id = `rs_${serial()}`;
  const sealed = String(turn.body.include).includes("reasoning.encrypted_content");
  add({ type: "reasoning", id, summary: [], encrypted_content: sealed ? `sealed:${id}` : null }, {});
  if (text) {
    const content = [{ type: "output_text", text, annotations: [] }];
    const item = { type: "message", id: `msg_${serial()}`, role: "assistant", status: "completed", content };
    add({ ...item, phase: calls.length > 0 ? "commentary" : "final_answer" }, { content: [] }, "output_text", text);
  }
  for (const { id: call_id, name, json } of calls) {
    const item = { type: "function_call", id: `fc_${serial()}`, call_id, name, arguments: json };
    add(item, { arguments: "" }, "function_call_arguments", json);
  }
  const reason = reply.finish === "length" ? "max_output_tokens" : reply.finish;
  const status = reply.lateError ? "failed" : reason ? "incomplete" : "completed";
  const response = {
    object: "response",
    status,
    output,
    error: reply.lateError ?? null,
    incomplete_details: reason ? { reason } : null,
    usage: usage && {
      input_tokens: usage.input,
      input_tokens_details: { cached_tokens: usage.cached },
      output_tokens: usage.output,
      cost: usage.cost,
    },
  };
  return { start, end: [{ type: `response.${status}`, response }], whole: response };
}

export const wireOf = (scene: Scene): Wire => (scene.turn.api === "chat" ? chatWire(scene) : responsesWire(scene));
