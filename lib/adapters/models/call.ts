import { storableDeep } from "@/lib/platform/text";
import { chatWire } from "./chat";
import { type Dialect, dialectOf } from "./dialect";
import type { Draft, Wire } from "./draft";
import { type Complaint, classify, faultOfFinish, readError } from "./faults";
import { knownContextTokens } from "./prices";
import { detailOf } from "./redact";
import { responsesWire } from "./responses";
import { isRecord } from "./schema";
import { settleCalls } from "./tool-calls";
import { exchange, type Mishap, TOO_LARGE } from "./transport";
import type { CallOptions, Endpoint, ModelFault, ModelReply, ModelRequest } from "./types";

const MAX_CHARACTERS = 1_000_000;
const MAX_CALLS = 256;

type Fault = Mishap & { retryAfterMs?: number };

function faultOfComplaint(complaint: Complaint, request: ModelRequest, dialect: Dialect, draft: Draft): Fault {
  const sentImages = request.turns.some((turn) => turn.role === "user" && turn.images?.length);
  const code = classify(complaint, { sentImages, quotaIsThrottle: dialect.quotaIsThrottle });
  const { status, body, retryAfterMs } = complaint;
  return {
    code,
    detail: `${status ?? ""} ${readError(body).message.trim() || "The provider gave no reason."}`,
    billable: status === undefined && (draft.size > 0 || code === "passing" || code === "refused"),
    ...(retryAfterMs !== undefined && { retryAfterMs }),
  };
}

function faultOfEnding(endpoint: Endpoint, model: string, dialect: Dialect, draft: Draft): Fault | undefined {
  const { finish, usage } = draft;
  if (!finish) return { code: "passing", detail: "The reply ended before it was finished.", billable: true };
  const code = faultOfFinish(finish);
  if (code) return { code, detail: `The provider ended the reply: ${finish}`, billable: true };
  const limit = dialect.overflowsSilently ? knownContextTokens(endpoint, model) : null;
  // The list rounds 204,800 down to 200,000.
  if (limit && usage && usage.inputTokens > limit * 1.05) {
    return { code: "overflow", detail: `The request is over the model's ${limit} tokens.`, billable: true };
  }
  return undefined;
}

async function converse(
  endpoint: Endpoint,
  request: ModelRequest,
  { onText, ...options }: CallOptions,
  { dialect, wire }: { dialect: Dialect; wire: Wire },
): Promise<ModelReply | Fault> {
  const { draft } = wire;
  let shown = "";
  const show = (text: string): void => {
    if (text.length !== shown.length) onText?.(text);
    shown = text;
  };
  const hear = (event: unknown): Complaint | Mishap | undefined => {
    if (Array.isArray(event)) return { body: event };
    wire.hear(event);
    const error = draft.error ?? (isRecord(event) ? event.error : undefined);
    if (error) return { body: { error } };
    if (draft.size > MAX_CHARACTERS || draft.calls.length > MAX_CALLS) return TOO_LARGE;
    show(draft.text.visible);
    return undefined;
  };

  const trouble = await exchange(endpoint, { ...options, timeoutMs: request.timeoutMs, send: wire.send, hear });
  if (trouble && "body" in trouble) return faultOfComplaint(trouble, request, dialect, draft);
  // A connection that fails after the finish has lost only the usage.
  if (trouble && !(trouble.code === "passing" && draft.finish)) return trouble;
  const fault = faultOfEnding(endpoint, request.model, dialect, draft);
  if (fault) return fault;

  const truncated = /^(length|max_tokens)$/i.test(draft.finish ?? "");
  const text = draft.text.end(truncated);
  const calls = truncated ? [] : settleCalls(draft.calls, request.turns);
  const data = wire.opaque(calls);
  show(text);
  const opaque = data === undefined ? {} : { opaque: { origin: dialect.origin, data: storableDeep(data) } };
  return { ok: true, text, calls, truncated, ...opaque, usage: draft.usage };
}

/** One request to a model. It never throws, waits or retries: what went wrong comes back as a fault. */
export async function callModel(
  endpoint: Endpoint,
  request: ModelRequest,
  options: CallOptions,
): Promise<ModelReply | ModelFault> {
  let wire: Wire | undefined;
  let outcome: ModelReply | Fault;
  try {
    const dialect = dialectOf(endpoint, request.model);
    wire = endpoint.api === "responses" ? responsesWire(request, dialect) : chatWire(request, dialect);
    outcome = await converse(endpoint, request, options, { dialect, wire });
  } catch (error) {
    outcome = { code: "refused", detail: `The call could not be handled: ${error}`, billable: wire !== undefined };
  }
  if ("ok" in outcome) return outcome;
  return { ok: false, ...outcome, detail: detailOf(outcome.detail, endpoint.apiKey), usage: wire?.draft.usage ?? null };
}
