import type { Ctx } from "@/lib/platform/ctx";
import { isRefusal } from "@/lib/platform/errors";
import { inside } from "@/lib/platform/files/paths";
import type { FileRef } from "@/lib/platform/files/types";
import { mentionsIn } from "./mentions";

const MOST_FILES = 20;
/** Bounds the cost of a long text that is full of things which only look like names. */
const MOST_LOOKUPS = 2_000;

type Aliases = Record<string, string>;

function pathOf(folder: string, aliases: Aliases, name: string): string {
  const [as, place] = Object.entries(aliases).find(([alias]) => name.startsWith(`${alias}/`)) ?? [folder, folder];
  return inside(place, as !== "" && name.startsWith(`${as}/`) ? name.slice(as.length + 1) : name);
}

async function lookUp(
  ctx: Ctx,
  workspace: string,
  folder: string,
  aliases: Aliases,
  name: string,
): Promise<FileRef | null> {
  try {
    const path = pathOf(folder, aliases, name);
    const info = await ctx.files.stat(inside(workspace, path));
    return info && { path, size: info.size };
  } catch (error) {
    if (isRefusal(error)) return null;
    throw error;
  }
}

/** The files of a run's folder that a text names, in the text's order. `folder` and `aliases` lie in the workspace. */
export async function filesNamedIn(
  ctx: Ctx,
  workspace: string,
  folder: string,
  text: string,
  aliases: Aliases = {},
): Promise<FileRef[]> {
  const tried = new Map<string, FileRef | null>();
  const found = new Map<string, { at: number; file: FileRef }>();
  for (const { at, readings } of mentionsIn(text)) {
    if (found.size >= MOST_FILES || tried.size >= MOST_LOOKUPS) break;
    for (const name of readings) {
      if (!tried.has(name)) tried.set(name, await lookUp(ctx, workspace, folder, aliases, name));
      const file = tried.get(name);
      if (!file) continue;
      found.set(file.path, { at: Math.min(at, found.get(file.path)?.at ?? at), file });
      break;
    }
  }
  return [...found.values()].sort((a, b) => a.at - b.at).map(({ file }) => file);
}
