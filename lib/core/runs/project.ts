import type { Pins } from "./run";

/** The name under which a run in a project reaches its files. */
export const PROJECT_FILES = "project-files";

/** Relative to its agent's workspace. */
export const projectFolder = (projectId: string): string => `projects/${projectId}`;

/** The folders that a run knows by another name than their path in the workspace. */
export function aliasesOf({ project, group }: Pick<Pins, "project" | "group">): Record<string, string> {
  return project && !group ? { [`@${PROJECT_FILES}`]: projectFolder(project) } : {};
}
