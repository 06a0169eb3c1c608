import { randomBytes } from "node:crypto";
import { z } from "zod";
import { later } from "@/lib/platform/clock";
import type { Scope } from "@/lib/platform/ctx";
import { Refusal } from "@/lib/platform/errors";
import { newId } from "@/lib/platform/ids";
import { type Actor, ById, type Command, command, Paging, type Procedure, procedure } from "@/lib/platform/operation";
import { digest, sameSecret } from "./hashes";
import { findOwner, toActor, type UserRow } from "./users";

/** All of the API, or only the MCP server, where nothing can be answered or approved. */
const Reach = z.enum(["all", "mcp"]);
export type Reach = z.infer<typeof Reach>;

export type ApiToken = { id: string; name: string; reach: Reach; createdAt: Date; lastUsedAt: Date | null };

/** A token's user, name and reach. */
export type Bearer = { user: Actor; name: string; reach: Reach };

const ADMIN_NAME = "Admin token";
const SHOWN = { id: true, name: true, reach: true, createdAt: true, lastUsedAt: true } as const;
/** `lastUsedAt` is this coarse so that a busy token does not cost a disk write for each request. */
const USE_PRECISION_MS = 60_000;

const shown = (row: Omit<ApiToken, "reach"> & { reach: string }): ApiToken => ({
  ...row,
  reach: Reach.parse(row.reach),
});

/** The only time that `token`, the secret, is seen. */
export const createToken: Command<{ name: string; reach?: Reach }, ApiToken & { token: string }> = command(
  z.object({ name: z.string().trim().min(1).max(100), reach: Reach.optional() }),
  async (tx, user, { name, reach = "all" }) => {
    const token = `errand_${randomBytes(32).toString("base64url")}`;
    const data = { id: newId(), userId: user.id, name, reach, hash: digest(token), createdAt: tx.clock.now() };
    return { ...shown(await tx.db.apiToken.create({ data, select: SHOWN })), token };
  },
);

export const listTokens: Procedure<Paging, ApiToken[]> = procedure(Paging, async (ctx, user, { limit, offset }) => {
  const rows = await ctx.db.apiToken.findMany({
    where: { userId: user.id },
    select: SHOWN,
    orderBy: [{ createdAt: "desc" }, { id: "desc" }],
    take: limit,
    skip: offset,
  });
  return rows.map(shown);
});

export const revokeToken: Command<ById, ById> = command(ById, async (tx, user, { id }) => {
  const { count } = await tx.db.apiToken.deleteMany({ where: { id, userId: user.id } });
  if (count === 0) throw new Refusal("not_found", "No such token.", "没有这个令牌。");
  return { id };
});

export function isAdminToken({ config }: Scope, token: string): boolean {
  return [config.adminToken, config.localToken].some((own) => own && sameSecret(token, own));
}

/** Every API request comes through here, so it is one query. */
export async function bearerOfToken(scope: Scope, token: string): Promise<Bearer | null> {
  if (isAdminToken(scope, token)) {
    const user = await findOwner(scope);
    return user && { user, name: ADMIN_NAME, reach: "all" };
  }
  const hash = digest(token);
  const [row] = await scope.db.$queryRaw<(UserRow & { token: string; reach: string })[]>`
    WITH used AS (
      UPDATE "ApiToken" SET "lastUsedAt" = ${scope.clock.now()}
      WHERE "hash" = ${hash} AND ("lastUsedAt" IS NULL OR "lastUsedAt" <= ${later(scope.clock, -USE_PRECISION_MS)})
    )
    SELECT u."id", u."name", u."owner", u."locale", u."timezone", u."hookPoints", t."name" AS "token", t."reach"
    FROM "ApiToken" t JOIN "User" u ON u."id" = t."userId" WHERE t."hash" = ${hash} AND u."disabledAt" IS NULL`;
  return row ? { user: toActor(row), name: row.token, reach: Reach.parse(row.reach) } : null;
}
