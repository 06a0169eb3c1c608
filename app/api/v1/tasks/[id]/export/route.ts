import { type Handler, rawRoute } from "@/app/_server/route";
import { exportTask } from "@/lib/features/tasks/export";
import { perform } from "@/lib/platform/operation";

export const GET: Handler = rawRoute(async (ctx, user, _request, params) => {
  const { name, markdown } = await perform(ctx, user, exportTask, params);
  const headers = {
    "content-type": "text/markdown; charset=utf-8",
    "content-disposition": `attachment; filename="${name}"`,
    "cache-control": "no-store",
  };
  return new Response(markdown, { headers });
});
