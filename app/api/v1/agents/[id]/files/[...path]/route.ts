import { type Handler, rawRoute } from "@/app/_server/route";
import { readFile } from "@/lib/features/workspace/files";
import { fileResponse } from "@/lib/features/workspace/serve";
import { perform } from "@/lib/platform/operation";

export const GET: Handler = rawRoute(async (ctx, user, request, { id, path }) => {
  const file = await perform(ctx, user, readFile, { agentId: id, path: [path].flat().join("/") });
  return fileResponse(file, new URL(request.url).searchParams.get("download") === "1");
});
