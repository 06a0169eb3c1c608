import { within } from "@/lib/adapters/channels/wire";
import type { Ctx } from "@/lib/platform/ctx";
import type { Hook } from "@/lib/platform/db/generated/client";
import { isRefusal } from "@/lib/platform/errors";
import type { Actor, HookPoint } from "@/lib/platform/operation";
import { type Answer, answer } from "./answer";
import { runCommand } from "./command";
import type { Event } from "./events";
import { post } from "./post";
import { TEXTS } from "./texts";

/** `signal` aborts at the hook's time limit too. */
export type Delivery = { ctx: Ctx; user: Actor; id: string; point: HookPoint; body: string; signal: AbortSignal };

export function bodyOf(hook: Hook, id: string, event: Event): object {
  return { id, hook: { id: hook.id, name: hook.name }, ...event };
}

/** Calls a hook once, for no longer than its limit. Whatever goes wrong with it is an answer. */
export async function deliver(
  { ctx, user, signal: outer }: Pick<Delivery, "ctx" | "user" | "signal">,
  hook: Hook,
  id: string,
  event: Event,
): Promise<Answer & { ms: number }> {
  const { command, url, secret, timeoutSeconds } = hook;
  const body = JSON.stringify(bodyOf(hook, id, event));
  const began = ctx.clock.awakeMs();
  const got = await within({ clock: ctx.clock, signal: outer }, timeoutSeconds * 1_000, (signal) => {
    const delivery = { ctx, user, id, point: event.type, body, signal };
    return command === null ? post(url ?? "", secret ?? "", delivery) : runCommand(command, delivery);
  }).catch((error: unknown) => {
    if (isRefusal(error)) return answer("failed", error.words[user.locale]);
    throw error;
  });
  const slow = got.state === "unknown" && !outer.aborted;
  return {
    ...(slow ? answer("failed", TEXTS[user.locale].slow(timeoutSeconds), got.detail) : got),
    ms: Math.round(ctx.clock.awakeMs() - began),
  };
}
