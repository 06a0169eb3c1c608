import { flushHints } from "@/app/_server/hints";
import { LIMITS, publicRoute } from "@/app/_server/limits";
import type { Handler } from "@/app/_server/route";
import { userOfCookie } from "@/app/_server/session";
import { getCtx } from "@/lib/assembly/boot";
import { endMcpSignIn } from "@/lib/features/extensions/mcp/sign-in";

export const GET: Handler = publicRoute(LIMITS.signIn, async ({ url, headers }) => {
  const ctx = await getCtx();
  const user = await userOfCookie(ctx, headers);
  const query = new URL(url).searchParams;
  const location = user ? await endMcpSignIn(ctx, user, query).finally(() => flushHints(ctx)) : "/sign-in";
  return new Response(null, { status: 303, headers: { location, "cache-control": "no-store" } });
});
