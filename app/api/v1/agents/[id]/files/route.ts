import { createHash } from "node:crypto";
import { type Handler, rawRoute, readBody } from "@/app/_server/route";
import { uploadFile } from "@/lib/features/workspace/files";
import { LARGEST_FILE } from "@/lib/features/workspace/limits";
import { perform } from "@/lib/platform/operation";

export const POST: Handler = rawRoute(async (ctx, user, request, { id }) => {
  const { pathname, searchParams } = new URL(request.url);
  const given = request.headers.get("idempotency-key");
  const key = given ? createHash("sha256").update(`POST ${pathname} ${given}`).digest("base64url") : undefined;
  const bytes = await readBody(request, LARGEST_FILE);
  const input = { agentId: id, name: searchParams.get("name") ?? undefined, bytes };
  return Response.json(await perform(ctx, user, uploadFile, input, key), { status: 201 });
});
