import { type Handler, rawRoute } from "@/app/_server/route";
import { exportSkill } from "@/lib/features/extensions/skills/operations";
import { disposition, ISOLATING } from "@/lib/features/workspace/serve";
import { perform } from "@/lib/platform/operation";

export const GET: Handler = rawRoute(
  async (ctx, user, _request, params) => {
    const { name, zip } = await perform(ctx, user, exportSkill, params);
    const headers = { "content-type": "application/zip", "content-disposition": disposition("attachment", name) };
    return new Response(zip, { headers: { ...headers, ...ISOLATING } });
  },
  { input: exportSkill.input, gives: "application/zip" },
);
