import { z } from "zod";
import { LEVELS, type Level } from "@/lib/core/agents/level";
import { ToolLists } from "@/lib/core/agents/tool-lists";
import type { Scope, Tx } from "@/lib/platform/ctx";
import type { Project as ProjectRow } from "@/lib/platform/db/generated/client";
import { Refusal } from "@/lib/platform/errors";
import { type RunOptions, StoredOptions } from "./options";

export type ProjectSettings = RunOptions & {
  name: string;
  instructions: string;
  /** Null for its agent's. It never has more than that. */
  level: Level | null;
  tools: ToolLists;
};

export type Project = ProjectSettings & { id: string; agentId: string; createdAt: Date };

export const ProjectLevel: z.ZodType<Level | null> = z.enum(LEVELS).nullable();

export function projectOf({ userId: _userId, level, tools, options, ...row }: ProjectRow): Project {
  return { ...row, level: ProjectLevel.parse(level), tools: ToolLists.parse(tools), ...StoredOptions.parse(options) };
}

const noSuchProject = (): Refusal => new Refusal("not_found", "There is no such project.", "没有找到这个项目。");

export async function requireProject(scope: Scope, userId: string, id: string): Promise<Project> {
  const row = await scope.db.project.findFirst({ where: { id, userId } });
  if (!row) throw noSuchProject();
  return projectOf(row);
}

/** The same, and it cannot be deleted before the commit. */
export async function holdProject(tx: Tx, userId: string, id: string): Promise<Project> {
  const [row] = await tx.db.$queryRaw<ProjectRow[]>`
    SELECT * FROM "Project" WHERE "id" = ${id} AND "userId" = ${userId} FOR KEY SHARE`;
  if (!row) throw noSuchProject();
  return projectOf(row);
}
