import { LIMITS, publicRoute } from "@/app/_server/limits";
import type { Handler } from "@/app/_server/route";
import { getCtx } from "@/lib/assembly/boot";
import { clientDocument } from "@/lib/features/extensions/mcp/sign-in";
import { Refusal } from "@/lib/platform/errors";

export const GET: Handler = publicRoute(LIMITS.signIn, async () => {
  const document = clientDocument((await getCtx()).config);
  if (document) return Response.json(document);
  throw new Refusal("not_found", "This server has no public https address.", "这台服务器没有公开的 https 地址。");
});
