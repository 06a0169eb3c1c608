import { headers } from "next/headers";
import { getCtx } from "@/lib/assembly/boot";
import { digest } from "@/lib/core/accounts/hashes";
import type { Ctx } from "@/lib/platform/ctx";
import { type Locale, nearestLocale } from "@/lib/platform/i18n";
import { type Operation, perform } from "@/lib/platform/operation";
import { type Failure, failureOf, notSignedIn } from "./failure";
import { flushHints } from "./hints";
import { currentUser } from "./page";

export type ActionResult<Value> = { ok: true; value: Value } | ({ ok: false } & Failure);

/** Failures are returned, since Next hides the message of whatever an action throws. */
export async function resultOf<Value>(
  locale: Locale,
  work: (ctx: Ctx) => Promise<Value>,
): Promise<ActionResult<Value>> {
  const ctx = await getCtx();
  try {
    return { ok: true, value: await work(ctx) };
  } catch (error) {
    return { ok: false, ...failureOf(ctx, error, locale) };
  } finally {
    await flushHints(ctx);
  }
}

/**
 * An operation as a server action. An ended session is a failure, not a redirect, so the page keeps its draft.
 * A repeated `key` gets the first output, as JSON.
 */
export async function act<Input, Output>(
  operation: Operation<Input, Output>,
  input: unknown = {},
  key?: string,
): Promise<ActionResult<Output>> {
  const user = await currentUser();
  const locale = user?.locale ?? nearestLocale((await headers()).get("accept-language"));
  return resultOf(locale, async (ctx) => {
    if (!user) throw notSignedIn();
    return perform(ctx, user, operation, input, key === undefined ? undefined : digest(`action ${key}`));
  });
}
