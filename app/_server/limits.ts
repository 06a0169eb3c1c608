// The two wrappers for routes that answer without a user.
import { getCtx } from "@/lib/assembly/boot";
import { admitBearer, failuresOf } from "@/lib/core/accounts/suspects";
import type { Ctx } from "@/lib/platform/ctx";
import { isRefusal, type Limited } from "@/lib/platform/errors";
import { nearestLocale } from "@/lib/platform/i18n";
import { createCounter, type Limit } from "@/lib/platform/rate";
import { storableDeep } from "@/lib/platform/text";
import { failureOf, refusalOf } from "./failure";
import { lockedDown } from "./policy";
import { announced } from "./rates";
import { errorResponse, type Handler, type Params, served } from "./route";
import { sessionIn } from "./session-cookie";
import { bearerOf, peerOf } from "./visitor";

export { LIMITS } from "./rates";

/** What a request gets that is not from the service, or is for nobody here. */
const UNVERIFIED = [401, 403, 404, 413];

async function hasCredentials(headers: Headers): Promise<boolean> {
  const token = bearerOf(headers);
  if (token !== undefined) return (await admitBearer(await getCtx(), token, peerOf(headers)))?.reach === "all";
  return headers.has("cookie") && (await sessionIn((await getCtx()).secrets, headers)) !== null;
}

/**
 * Every request counts, but one with a session or a token passes whatever the count. It needs no Ctx, and so no clock
 * but the system's: `handle` may have to say that there is none.
 */
export function publicRoute(
  limit: Limit,
  handle: (request: Request, params: Params) => Promise<Response> | Response,
): Handler {
  const counter = createCounter(limit);
  const answer: Handler = async (request, context) => {
    const { headers } = request;
    try {
      const refusal = counter.add(peerOf(headers), new Date());
      if (refusal && !(await hasCredentials(headers).catch(() => false))) throw refusal;
      return await handle(request, storableDeep({ ...(await context.params) }));
    } catch (error) {
      const locale = nearestLocale(headers.get("accept-language"));
      return errorResponse(isRefusal(error) ? refusalOf(error, locale) : failureOf(await getCtx(), error, locale));
    }
  };
  return async (request, context) => announced(lockedDown(await answer(request, context)), limit);
}

/**
 * For a service that signs its requests. Only those that fail count, and a signed one always passes. `handle` is given
 * the refusal that a failure would get, to throw as soon as it knows that the request cannot be signed.
 */
export function signedRoute(
  limit: Limit,
  handle: (ctx: Ctx, request: Request, params: Params, refusal: Limited | null) => Promise<Response>,
): Handler {
  return served(async (ctx, request, params) => {
    const [failures, peer] = [failuresOf(ctx, limit), peerOf(request.headers)];
    const failed = (error: unknown): Response => errorResponse(failureOf(ctx, error, "en"));
    const response = await handle(ctx, request, params, failures.check(peer, ctx.clock.now())).catch(failed);
    const refusal = UNVERIFIED.includes(response.status) && failures.add(peer, ctx.clock.now());
    return announced(refusal ? failed(refusal) : response, limit);
  });
}
