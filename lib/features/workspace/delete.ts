import { z } from "zod";
import { defineTool, type Tool } from "@/lib/core/runs/tool";
import { Refusal } from "@/lib/platform/errors";
import { inside, quoted } from "@/lib/platform/files/paths";

export const fileDelete: Tool = defineTool({
  name: "file_delete",
  description: "Delete a file, or with `recursive` a folder and all in it. Errand asks the person where it must.",
  effect: "outward",
  onDemand: ["chat"],
  input: z.object({ path: z.string().min(1), recursive: z.boolean().optional() }),
  risk: ({ path, recursive }) =>
    recursive
      ? { path, does: "recursive_delete", target: inside("", path) }
      : { path, does: "delete", target: inside("", path), effect: "write" },
  action: ({ path, recursive }) => `file_delete ${recursive ? "--recursive " : ""}${inside("", path)}`,
  async vet({ path, recursive }, { ctx, folder }) {
    const place = inside(folder, path);
    if (place === folder)
      throw new Refusal(
        "forbidden",
        "Your own folder cannot be deleted. Name what is in it.",
        "不能删除助手自己的文件夹。",
      );
    if (await ctx.files.stat(place)) return;
    if ((await ctx.files.list(place)).length === 0)
      throw new Refusal(
        "not_found",
        `There is no ${quoted(path)}. It may have been deleted already.`,
        `没有 ${quoted(path)}，可能已经删除了。`,
      );
    if (!recursive)
      throw new Refusal(
        "invalid_input",
        `${quoted(path)} is a folder. Set recursive to delete all in it.`,
        `${quoted(path)} 是文件夹，不能按单个文件删除。`,
      );
  },
  async run({ path }, { ctx, folder }) {
    await ctx.files.remove(inside(folder, path));
    return `Deleted ${inside("", path)}.`;
  },
});
