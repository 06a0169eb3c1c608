import { readJson } from "@/app/_server/body";
import { failureOf } from "@/app/_server/failure";
import { callerRoute, type Handler, idempotencyKey } from "@/app/_server/route";
import { serveMcp } from "@/lib/features/extensions/server/serve";

const JSON_TYPE = "application/json";

export const POST: Handler = callerRoute(
  async (ctx, user, request) => {
    const response = await serveMcp(ctx, user, {
      request,
      key: idempotencyKey(request),
      body: await readJson(request),
      explain: (error) => failureOf(ctx, error, "en").message,
    });
    response.headers.set("cache-control", "no-store");
    return response;
  },
  { takes: JSON_TYPE, gives: JSON_TYPE },
);
