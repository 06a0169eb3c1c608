import { z } from "zod";
import { projectFolder } from "@/lib/core/runs/project";
import { checkUpload } from "@/lib/features/workspace/files";
import type { Ctx } from "@/lib/platform/ctx";
import { transact } from "@/lib/platform/db/transact";
import { Refusal } from "@/lib/platform/errors";
import { inside, quoted, safeName, workspaceOf } from "@/lib/platform/files/paths";
import { type ById, Paging, type Procedure, procedure } from "@/lib/platform/operation";
import { type Project, requireProject } from "./project";

/** `name` is relative to the project's folder, and `path` to its agent's workspace, where it can be fetched. */
export type ProjectFile = { name: string; path: string; size: number; modifiedAt: Date };

const Id = z.string().max(100);
const FilePath = z.string().min(1).max(2_000);

export function placeOf(userId: string, { id, agentId }: Project): string {
  return inside(workspaceOf(userId, agentId), projectFolder(id));
}

export async function filesOf(ctx: Ctx, userId: string, project: Project): Promise<ProjectFile[]> {
  const files = await ctx.files.list(placeOf(userId, project));
  return files.map(({ path, ...facts }) => ({ ...facts, name: path, path: `${projectFolder(project.id)}/${path}` }));
}

export const listProjectFiles: Procedure<Paging & ById, ProjectFile[]> = procedure(
  Paging.extend({ id: Id }),
  async (ctx, user, { id, limit, offset }) =>
    (await filesOf(ctx, user.id, await requireProject(ctx, user.id, id))).slice(offset, offset + limit),
);

/** No row changes with a file, and open pages must still hear of it. */
const announce = (ctx: Ctx, userId: string): Promise<void> =>
  transact(ctx, "inbound", async (tx) => tx.live.changed(tx, userId));

const noSuchFile = (path: string): Refusal =>
  new Refusal("not_found", `There is no file ${quoted(path)}.`, `没有找到文件 ${quoted(path)}。`);

/** The name itself if it is free or already holds these bytes, else the first of "name (2).ext" and so on that is. */
async function nameFor({ files }: Ctx, folder: string, wanted: string, bytes: Uint8Array): Promise<string> {
  for (let copy = 1; ; copy++) {
    const name = copy === 1 ? wanted : wanted.replace(/(?<=.)(\.[^.]*)?$/, ` (${copy})$1`);
    const place = inside(folder, name);
    const there = await files.stat(place);
    const free = there
      ? there.size === bytes.length && Buffer.compare((await files.read(place)) ?? new Uint8Array(), bytes) === 0
      : (await files.list(place)).length === 0;
    if (free) return name;
  }
}

/**
 * Copies a file of the agent's workspace, such as an upload or a task's result. It replaces another only if told to.
 * With `move`, an upload leaves no second copy behind.
 */
export const addProjectFile: Procedure<ById & { path: string; replace: boolean; move: boolean }, ProjectFile> =
  procedure(
    z.strictObject({ id: Id, path: FilePath, replace: z.boolean().default(false), move: z.boolean().default(false) }),
    async (ctx, user, { id, path, replace, move }) => {
      const project = await requireProject(ctx, user.id, id);
      const [from, folder] = [inside(workspaceOf(user.id, project.agentId), path), placeOf(user.id, project)];
      checkUpload((await ctx.files.stat(from))?.size ?? 0);
      const bytes = await ctx.files.read(from);
      if (!bytes) throw noSuchFile(path);
      const name = replace ? safeName(from) : await nameFor(ctx, folder, safeName(from), bytes);
      const to = inside(folder, name);
      await ctx.files.write(to, bytes);
      if (move && from !== to) await ctx.files.remove(from);
      await announce(ctx, user.id);
      const { modifiedAt = ctx.clock.now() } = (await ctx.files.stat(to)) ?? {};
      return { name, path: `${projectFolder(id)}/${name}`, size: bytes.length, modifiedAt };
    },
  );

export const removeProjectFile: Procedure<ById & { name: string }, { name: string }> = procedure(
  z.object({ id: Id, name: FilePath }),
  async (ctx, user, { id, name }) => {
    const place = inside(placeOf(user.id, await requireProject(ctx, user.id, id)), name);
    if (!(await ctx.files.stat(place))) throw noSuchFile(name);
    await ctx.files.remove(place);
    await announce(ctx, user.id);
    return { name };
  },
);
