import { isRecord } from "./schema";
import type { FaultCode } from "./types";

/** What a provider said instead of a reply. `status` is absent for an error inside a 200. */
export type Complaint = { status?: number; body: unknown; retryAfterMs?: number };

const MONEY =
  /insufficient[ _](balance|credits?|funds)|credit balance is too low|credits are depleted|arrearage|exceeded_current_quota|billing_(hard_limit|not_active)|key limit exceeded|FreeTierOnly|\[1113\]|余额不足|欠费/i;
const OVERFLOW =
  /context[_ ](length|window)[_ ]exceeded|exceeds the (context window|maximum number of tokens|available context size)|maximum (context|model) length|prompt (is )?too long|prompt exceeds max length|range of input length should be|exceeded model token limit|\[1261\]/i;
const NO_TOOLS =
  /(not support|that support) (tool|function)|enable-auto-tool-choice|tool-call-parser|--jinja|reasoning_effort|\/v1\/responses/i;
const NO_MODEL =
  /model[_ ]not[_ ](found|exist)|not a valid model|(unknown|invalid|no such) model|\bmodel\b.{0,80}(not exist|not found)|supported (api )?model names|\[1211\]/i;
const BAD_KEY =
  /api[ _-]?key (is )?(not valid|invalid|expired)|(invalid|incorrect|valid)[ _]api[ _-]?key|authentication_error/i;
const FILTERED = /moderation|flagged|content[_ ](filter|policy)|data_?inspection|invalid_prompt|\[1301\]/i;
const ABOUT_IMAGES = /image|vision|multi-?modal|\bvlm\b|图片|图像/i;
const NOT_TAKEN = /support|unknown variant|not a |at most 0|not enabled|missing data|不支持/i;
const BAD_PICTURE = /unsupported image|image (format|size)|too (large|small)/i;

/** Finds the error in `{error:{}}`, `{error:""}`, `[{error}]`, `{message}`, `{detail}` or plain text. */
export function readError(body: unknown): { message: string; tags: string[] } {
  const first: unknown = Array.isArray(body) ? body[0] : body;
  const error = isRecord(first) ? (first.error ?? first) : first;
  if (!isRecord(error))
    return {
      message: String(error ?? "")
        .slice(0, 4_000)
        .replace(/<[^<>]*>/g, " "),
      tags: [],
    };
  // OpenRouter keeps the words of the provider behind it in `metadata.raw`.
  const said = [error.message ?? error.msg ?? error.detail ?? error, isRecord(error.metadata) && error.metadata.raw];
  const message = said.flatMap((part) => (part ? [typeof part === "string" ? part : JSON.stringify(part)] : []));
  const tags = [error.code, error.type].filter((tag) => typeof tag === "string" || typeof tag === "number");
  return { message: message.join(": ").slice(0, 4_000), tags: tags.map(String) };
}

/** Words come before statuses, because providers disagree on which status means what. */
export function classify(complaint: Complaint, facts: { sentImages: boolean; quotaIsThrottle: boolean }): FaultCode {
  const { message, tags } = readError(complaint.body);
  const text = `${message} ${tags.map((tag) => `[${tag}]`).join(" ")}`;
  const status = complaint.status ?? Number(tags.find((tag) => /^[45]\d\d$/.test(tag)) ?? 0);

  if (status === 402) return complaint.retryAfterMs === undefined ? "no_balance" : "passing";
  if (MONEY.test(text)) return "no_balance";
  if (text.includes("insufficient_quota")) {
    return facts.quotaIsThrottle || /allocated quota|aliyun|alibabacloud/i.test(text) ? "passing" : "no_balance";
  }
  if (OVERFLOW.test(text) || status === 413) return "overflow";
  if (status === 429 || status === 408 || status === 409) return "passing";
  if (status === 401 || BAD_KEY.test(text)) return "bad_key";
  if (NO_TOOLS.test(text)) return "misconfigured";
  if (facts.sentImages && ABOUT_IMAGES.test(text) && NOT_TAKEN.test(text) && !BAD_PICTURE.test(text))
    return "no_vision";
  if (FILTERED.test(text)) return "refused";
  if (status >= 500) return "passing";
  if (NO_MODEL.test(text) || status === 404 || status === 405) return "misconfigured";
  if (status === 403) return /model|region|country/i.test(text) ? "misconfigured" : "bad_key";
  return status === 0 ? "passing" : "refused";
}

/** The fault that a finish reason stands for, if any. */
export function faultOfFinish(finish: string): FaultCode | undefined {
  if (/context_window/.test(finish)) return "overflow";
  if (/content_filter|sensitive|safety|refusal|recitation|prohibited/i.test(finish)) return "refused";
  return /error|abort|insufficient_system_resource|malformed/i.test(finish) ? "passing" : undefined;
}

const LONGEST_WAIT_MS = 3_600_000;

export function retryAfterOf(headers: Headers, now: Date): number | undefined {
  const after = headers.get("retry-after") || "none";
  const stated = [
    Number(headers.get("retry-after-ms") || Number.NaN),
    Number(after) * 1_000,
    Date.parse(after) - now.getTime(),
  ];
  const ms = stated.find(Number.isFinite);
  return ms === undefined ? undefined : Math.min(Math.max(Math.ceil(ms), 0), LONGEST_WAIT_MS);
}
