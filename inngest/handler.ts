import { Inngest } from "inngest";
import { serve } from "inngest/edge";
import type { Ctx } from "@/lib/platform/ctx";
import { clientOptions, type InngestKeys } from "@/lib/platform/jobs/events";
import type { Runner } from "@/lib/platform/jobs/runner";
import { createFunctions } from "./functions";

export type Handler = (request: Request) => Promise<Response>;

/** The endpoint that Inngest calls. The SDK refuses calls that are not signed. */
export function inngestHandler(ctx: Ctx, keys: InngestKeys, runner: Runner): Handler {
  const { publicUrl } = ctx.config;
  const client = new Inngest({ ...clientOptions(keys), logger: ctx.log });
  // Without a public URL the address to register comes from the request, so only Inngest may ask for a sync.
  const serveOrigin = publicUrl ? new URL(publicUrl).origin : undefined;
  const functions = createFunctions(client, ctx, runner);
  return serve({ client, functions, serveOrigin, enableUnauthedSync: serveOrigin !== undefined });
}
