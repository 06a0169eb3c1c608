import { createHmac, randomBytes } from "node:crypto";
import { codeOf, readUpTo, redacted } from "@/lib/adapters/channels/wire";
import { fetchFor } from "@/lib/core/accounts/network";
import { decodeText } from "@/lib/platform/charset";
import { isRefusal } from "@/lib/platform/errors";
import { type Answer, answer, REPLY_BYTES, readAnswer } from "./answer";
import type { Delivery } from "./deliver";
import { TEXTS } from "./texts";

const PREFIX = "whsec_";

export const newSecret = (): string => PREFIX + randomBytes(32).toString("base64");

/** In the Standard Webhooks format, as a webhook source takes them. */
function signedHeaders(secret: string, { ctx, id, body }: Delivery): Record<string, string> {
  const timestamp = String(Math.floor(ctx.clock.now().getTime() / 1_000));
  const key = Buffer.from(secret.slice(PREFIX.length), "base64");
  const signature = createHmac("sha256", key).update(`${id}.${timestamp}.${body}`).digest("base64");
  return { "webhook-id": id, "webhook-timestamp": timestamp, "webhook-signature": `v1,${signature}` };
}

function opened({ ctx }: Delivery, sealed: string): string | null {
  try {
    return ctx.secrets.open(sealed);
  } catch {
    return null;
  }
}

/** A redirect is not followed: it would carry the event to a place that nobody chose, or turn into a GET that passes. */
export async function post(url: string, sealed: string, delivery: Delivery): Promise<Answer> {
  const { ctx, user, point, body, signal } = delivery;
  const t = TEXTS[user.locale];
  const secret = opened(delivery, sealed);
  if (!secret) return answer("failed", t.noSecret);
  const headers = { "content-type": "application/json", "user-agent": "Errand", ...signedHeaders(secret, delivery) };
  const fetch = await fetchFor(ctx, user);
  try {
    const response = await fetch(url, { method: "POST", headers, body, signal, redirect: "manual" });
    const { ok, status } = response;
    const bytes = await readUpTo(response, REPLY_BYTES);
    const text = bytes && redacted(decodeText(bytes), secret);
    if (!ok) return answer("failed", status < 400 ? t.redirected(status) : t.status(status), text ?? "");
    return text === null ? answer("failed", t.tooLong(REPLY_BYTES / 1_024)) : readAnswer(text, point, user.locale);
  } catch (error) {
    if (isRefusal(error)) throw error;
    return signal.aborted ? answer("unknown", t.cut) : answer("failed", t.unreachable(codeOf(error)));
  }
}
