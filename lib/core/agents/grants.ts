import { z } from "zod";
import { plain } from "@/lib/core/accounts/fields";
import { lockUser } from "@/lib/core/accounts/users";
import type { Ctx, Scope, Tx } from "@/lib/platform/ctx";
import type { Grant as GrantRow } from "@/lib/platform/db/generated/client";
import { transact } from "@/lib/platform/db/transact";
import { Refusal } from "@/lib/platform/errors";
import { grantableFolder } from "@/lib/platform/files/mounted";
import { newId } from "@/lib/platform/ids";
import { type Actor, ById, type Command, command, type Procedure, procedure } from "@/lib/platform/operation";
import { requireAgent } from "./agents";

const MOST_FOLDERS = 20;

/** Whom a grant is for: an agent, or something of that agent's, such as a rule. */
export type Grantee = { agentId: string; holder: string };

/** A folder by its name and path, or a standing approval by its tool's name and what that may act on. */
export const Grant = z.object({
  id: z.string(),
  kind: z.enum(["folder", "always"]),
  name: z.string(),
  target: z.string(),
  writable: z.boolean(),
});
export type Grant = z.infer<typeof Grant>;

export async function grantsOf(scope: Scope, userId: string, grantee: Grantee): Promise<Grant[]> {
  const rows = await scope.db.grant.findMany({ where: { ...grantee, userId }, orderBy: { createdAt: "desc" } });
  return rows.map((row) => Grant.parse(row));
}

export async function addGrant(tx: Tx, userId: string, grantee: Grantee, grant: Omit<Grant, "id">): Promise<Grant> {
  tx.live.changed(tx, userId);
  const data: GrantRow = { ...grantee, ...grant, id: newId(), userId, createdAt: tx.clock.now() };
  return Grant.parse(await tx.db.grant.create({ data }));
}

export async function dropGrants(tx: Tx, userId: string, where: Grantee & { kind?: Grant["kind"] }): Promise<void> {
  await tx.db.grant.deleteMany({ where: { ...where, userId } });
}

/** Takes back every rule's standing approvals of these tools. */
export async function dropApprovalsOf(tx: Tx, userId: string, tools: string[]): Promise<void> {
  await tx.db.grant.deleteMany({ where: { userId, kind: "always", name: { in: tools } } });
}

export type FolderGrant = ById & { name: string; path: string; writable: boolean };

export const FolderGrant: z.ZodType<FolderGrant> = z.strictObject({
  id: z.string().max(100),
  name: z
    .string()
    .max(100)
    .transform((text) => plain(text).replace(/^@/, ""))
    .pipe(z.string().regex(/^[\p{L}\p{N}_-]{1,40}$/u, "use up to 40 letters, digits, hyphens and underscores")),
  path: z.string().min(1).max(1_000),
  writable: z.boolean().default(false),
});

export function requireGranter(user: Actor): void {
  if (!user.owner) throw new Refusal("forbidden", "Only the owner can grant a folder.", "只有所有者可以授权文件夹。");
}

/** Lets the grantee's file tools reach a folder of this machine as `@name`. */
export async function grantFolder(
  ctx: Ctx,
  user: Actor,
  grantee: Grantee,
  { name, path, writable }: FolderGrant,
): Promise<Grant> {
  requireGranter(user);
  const target = await grantableFolder(ctx.config, path);
  return transact(ctx, "inbound", async (tx) => {
    await lockUser(tx, user.id);
    const folders = (await grantsOf(tx, user.id, grantee)).filter(({ kind }) => kind === "folder");
    if (folders.some((folder) => folder.name === name))
      throw new Refusal("conflict", `name: "${name}" is taken.`, `名称“${name}”已被使用。`);
    if (folders.length >= MOST_FOLDERS)
      throw new Refusal("conflict", `The limit is ${MOST_FOLDERS} folders.`, `最多只能授权 ${MOST_FOLDERS} 个文件夹。`);
    return addGrant(tx, user.id, grantee, { kind: "folder", name, target, writable });
  });
}

async function agentItself(scope: Scope, user: Actor, id: string): Promise<Grantee> {
  return { agentId: (await requireAgent(scope, user.id, id)).id, holder: "" };
}

export const listAgentGrants: Procedure<ById, Grant[]> = procedure(ById, async (ctx, user, { id }) =>
  grantsOf(ctx, user.id, await agentItself(ctx, user, id)),
);

export const grantAgentFolder: Procedure<FolderGrant, Grant> = procedure(FolderGrant, async (ctx, user, folder) =>
  grantFolder(ctx, user, await agentItself(ctx, user, folder.id), folder),
);

/** It holds no longer from the next call on, also in a run that is under way. */
export const revokeGrant: Command<ById, ById> = command(ById, async (tx, user, { id }) => {
  const { count } = await tx.db.grant.deleteMany({ where: { id, userId: user.id } });
  if (count === 0) throw new Refusal("not_found", "There is no such grant.", "没有找到这项授权。");
  return { id };
});
