import { posix } from "node:path";
import type { Place } from "@/lib/adapters/sandbox/place";
import { permissionsNow } from "@/lib/core/runs/permissions";
import type { ActiveRun } from "@/lib/core/runs/run";
import type { ToolCall } from "@/lib/core/runs/tool";
import { foldersOf } from "@/lib/core/runs/using";
import { type Folder, narrowed } from "@/lib/core/runs/verdict";
import { workspaceOf } from "@/lib/platform/files/paths";

/**
 * Whether a run's programs are the host's own. Nobody watches a rule, others read a group, and a stranger may have
 * written a skill's scripts, so theirs stay in the sandbox.
 */
export function worksOnHost(
  owner: boolean,
  { level, unattended, group, using }: Pick<ActiveRun["pins"], "level" | "unattended" | "group" | "using">,
): boolean {
  return owner && level === "full" && !unattended && !group && foldersOf(using).length === 0;
}

/** Whether a run may change its folder only with the person's approval, or not at all. */
export function onlyReads({ level, unattended }: Pick<ActiveRun["pins"], "level" | "unattended">): boolean {
  return level === "read-only" || unattended === "observing";
}

/** Where a program outside any sandbox finds a folder. A stored one is reached from the run's own, where it starts. */
export function pathOnHost({ folder }: Pick<ActiveRun["pins"], "folder">, { path, stored }: Folder): string {
  return stored ? posix.relative(posix.join("/", workspaceOf("user", "agent"), folder), `/${path}`) : path;
}

/** The most that a sandbox may show for this call. Nothing is writable for a run that only reads, unless `writable` says so. */
export function placeOf({ user, run, folder }: ToolCall, writable: boolean = !onlyReads(run.pins)): Place {
  const granted = run.pins.folders.filter(({ access, stored }) => access !== "none" && (stored || user.owner));
  const mounts = granted.map(({ name, path, access, stored }) => ({
    name,
    path,
    writable: writable && access === "write",
    ...(stored && { stored }),
  }));
  return { folder, writable, mounts, skills: foldersOf(run.pins.using) };
}

/** An earlier call, with what is left by now of its permissions. */
export async function asOfNow(call: ToolCall): Promise<ToolCall> {
  const { ctx, run } = call;
  const now = narrowed(run.pins, await permissionsNow(ctx, run));
  return { ...call, run: { ...run, pins: { ...run.pins, ...now } } };
}
