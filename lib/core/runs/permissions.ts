import { z } from "zod";
import { Grant } from "@/lib/core/agents/grants";
import { LEVELS, narrower } from "@/lib/core/agents/level";
import { OWNER_LISTS, ToolLists } from "@/lib/core/agents/tool-lists";
import { holderOf } from "@/lib/core/conversations/conversations";
import type { Scope } from "@/lib/platform/ctx";
import { inside, workspaceOf } from "@/lib/platform/files/paths";
import { PROJECT_FILES, projectFolder } from "./project";
import type { Pins } from "./run";
import type { Entry } from "./transcript";
import { type Folder, narrowed, type Permissions, type Standing } from "./verdict";

const Row = z.object({
  level: z.enum(LEVELS),
  agent: ToolLists,
  owner: ToolLists.nullable(),
  grants: z.array(Grant.extend({ holder: z.string() })),
  projects: z.array(z.object({ id: z.string(), level: z.enum(LEVELS).nullable(), tools: ToolLists })),
});

type Worker = {
  userId: string;
  agentId: string;
  pins: Pick<Pins, "holder" | "conversationId" | "unattended" | "outsider" | "project"> & Partial<Pick<Pins, "level">>;
};

/**
 * What holds now for an agent, or for a holder of its, within both the run's project and the one that its conversation
 * is in by now. One statement, since every tool call waits for it.
 */
export async function permissionsNow(
  { db }: Scope,
  { userId, agentId, pins }: Worker,
): Promise<Permissions & Pick<Standing, "always">> {
  const { holder = "", project = "" } = pins;
  // A conversation's folder is for the person's own work there, not for a rule that reports there.
  const here = pins.unattended ? holder : holderOf(pins.conversationId);
  const [found] = await db.$queryRaw<unknown[]>`
    SELECT "level", "tools" AS "agent",
      (SELECT s."value" FROM "Setting" s JOIN "User" u ON u."id" = s."userId"
        WHERE u."owner" AND s."key" = ${OWNER_LISTS}) AS "owner",
      to_json(ARRAY(SELECT g FROM "Grant" g WHERE g."userId" = ${userId} AND g."agentId" = ${agentId}
        AND g."holder" IN ('', ${holder}, ${here}) ORDER BY g."holder" DESC, g."name")) AS "grants",
      to_json(ARRAY(SELECT json_build_object('id', p."id", 'level', p."level", 'tools', p."tools") FROM "Project" p
        WHERE p."userId" = ${userId} AND p."id" IN (${project},
          (SELECT "projectId" FROM "Conversation" WHERE "id" = ${pins.conversationId})) ORDER BY p."id")) AS "projects"
    FROM "Agent" WHERE "userId" = ${userId} AND "id" = ${agentId}`;
  const { level: agentLevel, agent, owner, grants, projects } = Row.parse(found);
  const level = projects.reduce((most, each) => narrower(most, each.level ?? most), agentLevel);
  const granted = grants
    .filter(({ kind }) => kind === "folder")
    // A rule may read its agent's folders, but writes only in those granted to it. Its own come first, and win a name.
    .map(({ name, target, writable, ...grant }): Folder => {
      if (!pins.unattended && grant.holder === here)
        return { name, path: target, access: writable && level !== "read-only" ? "write" : "read", working: true };
      return { name, path: target, access: writable && grant.holder === holder ? "write" : "read" };
    });
  // Nobody watches a rule, and strangers may write what it reads, so it leaves the project's files as they are.
  const writes = !pins.unattended && level !== "read-only" && pins.level !== "read-only";
  const own = projects
    .filter(({ id }) => id === project)
    .map(({ id }): Folder => {
      const path = inside(workspaceOf(userId, agentId), projectFolder(id));
      return { name: PROJECT_FILES, path, access: writes ? "write" : "read", stored: true };
    });
  // A level leaves a granted folder writable, but a read-only project is meant to change nothing.
  const frozen = projects.some((each) => each.level === "read-only");
  // The task of a rule that has changed or gone holds nothing, and does not fall back on the agent's own access.
  const sealed = frozen || pins.outsider || (pins.unattended && !holder);
  const folders = [...own, ...granted]
    .filter((folder, index, all) => all.findIndex(({ name }) => name === folder.name) === index)
    .map((folder): Folder => (sealed ? { ...folder, access: "read" } : folder));
  const lists = [owner, agent, ...projects.map(({ tools }) => tools)].flatMap((each) =>
    each && (each.allow || each.ask.length > 0) ? [each] : [],
  );
  return { level, lists, folders, always: grants.filter(({ kind }) => kind === "always") };
}

/** What holds now, within what a run was handed. */
export function inheriting(inherited: Omit<Permissions, "level">, now: Permissions): Permissions {
  const { folders, ...rest } = narrowed({ ...inherited, level: now.level }, now);
  return { ...rest, folders: folders.filter(({ access }) => access !== "none") };
}

/** Whether text from outside is in a thread, whichever of its runs read it. A summary may stand for some. */
export function isExposed(entries: Entry[]): boolean {
  return entries.some(({ body }) => {
    if (body.role === "user") return body.untrusted === true || Boolean(body.files?.length);
    return body.role === "summary" || (body.role === "tool" && body.text.includes("<untrusted>"));
  });
}
