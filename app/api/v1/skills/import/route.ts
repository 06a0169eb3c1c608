import { type Handler, idempotencyKey, rawRoute, readBody } from "@/app/_server/route";
import { Choices, uploadSkills } from "@/lib/features/extensions/skills/add";
import { LARGEST_UPLOAD } from "@/lib/features/extensions/skills/limits";
import { Refusal } from "@/lib/platform/errors";
import { perform } from "@/lib/platform/operation";

/** The body is one file, or a form whose files are named by their paths in a folder. */
async function filesOf(request: Request, name = ""): Promise<{ path: string; bytes: Uint8Array }[]> {
  const [bytes, type] = [await readBody(request, LARGEST_UPLOAD), request.headers.get("content-type") ?? ""];
  if (!type.startsWith("multipart/form-data")) return [{ path: name, bytes }];
  const form = await new Response(bytes, { headers: { "content-type": type } }).formData().catch(() => {
    throw new Refusal("invalid_input", "The request body is not a valid form.", "请求内容不是有效的表单。");
  });
  const files = [...form.values()].filter((value) => typeof value !== "string");
  return Promise.all(files.map(async (file) => ({ path: file.name, bytes: new Uint8Array(await file.arrayBuffer()) })));
}

export const POST: Handler = rawRoute(
  async (ctx, user, request) => {
    const query = Object.fromEntries(new URL(request.url).searchParams);
    const input = { ...query, files: await filesOf(request, query.filename) };
    return Response.json(await perform(ctx, user, uploadSkills, input, idempotencyKey(request)), { status: 201 });
  },
  { input: Choices, takes: "application/zip", status: 201 },
);
