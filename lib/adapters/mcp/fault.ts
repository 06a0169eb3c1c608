import type { z } from "zod";
import { codeOf } from "@/lib/adapters/channels/wire";
import { isRefusal, Refusal } from "@/lib/platform/errors";
import { neverSent } from "@/lib/platform/http/causes";
import { clip, storable } from "@/lib/platform/text";
import { DEEPEST, MESSAGE_MB } from "./limits";

/** What a server's 401 or 403 says about signing in. */
export type Challenge = { metadataUrl?: string; scope?: string };

/** "forgotten" is a session that the server no longer knows, and "refused" a request that it turned down. */
type Kind = "unreachable" | "unauthorized" | "forgotten" | "refused" | "silent" | "broken";

type Facts = { kind: Kind; sent: boolean; quote?: string; challenge?: Challenge };

/** Its words are Errand's own, and `quote` is the server's. `sent` says that the request may have been carried out. */
export type Fault = Refusal & Facts;

export function fault(facts: Facts, en: string, zh: string): Fault {
  const quote = facts.quote?.trim() ? clip(storable(facts.quote.trim()), 2_000) : undefined;
  return Object.assign(new Refusal("invalid_input", en, zh), facts, { quote });
}

export function isFault(error: unknown): error is Fault {
  return isRefusal(error) && "sent" in error;
}

export const malformed = (en: string, zh: string, quote?: string): Fault =>
  fault(
    { kind: "broken", sent: true, quote },
    `The server's reply is malformed: ${en}.`,
    `服务器的回复格式不对：${zh}。`,
  );

export const tooLarge = (): Fault =>
  fault(
    { kind: "broken", sent: true },
    `The server's reply is larger than the limit of ${MESSAGE_MB} MB.`,
    `服务器的回复超过了 ${MESSAGE_MB} MB 的上限。`,
  );

export const silent = (seconds: number): Fault =>
  fault(
    { kind: "silent", sent: true },
    `The server gave no answer in ${seconds} seconds.`,
    `服务器 ${seconds} 秒内没有响应。`,
  );

export const brokeOff = (): Fault =>
  fault({ kind: "broken", sent: true }, "The connection ended before the reply came.", "还没收到回复，连接就断开了。");

/** Of a request that got no response. */
export function networkFault(error: unknown, host: string): Fault {
  if (isFault(error)) return error;
  if (isRefusal(error)) return fault({ kind: "unreachable", sent: false }, error.words.en, error.words["zh-CN"]);
  if (!neverSent(error)) return brokeOff();
  const code = codeOf(error) ?? "no connection";
  return fault(
    { kind: "unreachable", sent: false },
    `${host} could not be reached (${code}).`,
    `连不上 ${host}（${code}）。`,
  );
}

/** Without recursion, which is what such a value would exhaust. */
export function nestsTooDeeply(value: unknown): boolean {
  let level = [value];
  for (let depth = 0; level.length > 0; depth++) {
    if (depth > DEEPEST) return true;
    level = level.flatMap((each) => (typeof each === "object" && each !== null ? Object.values(each) : []));
  }
  return false;
}

/** Parses what a server sent. The fault names the field. */
export function parseReply<T>(schema: z.ZodType<T>, value: unknown): T {
  if (nestsTooDeeply(value)) throw malformed(`it nests deeper than ${DEEPEST} levels`, `嵌套超过了 ${DEEPEST} 层`);
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  const field = clip(issue?.path.join(".").replace(/[^\w.]/g, "") || "result", 60);
  throw malformed(`${field} is missing or of the wrong type`, `${field} 缺失或类型不对`);
}
