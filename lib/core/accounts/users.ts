import { siteOf } from "@/lib/platform/config";
import type { Ctx, Scope, Tx } from "@/lib/platform/ctx";
import type { User } from "@/lib/platform/db/generated/client";
import { Refusal } from "@/lib/platform/errors";
import { type Locale, nearestLocale } from "@/lib/platform/i18n";
import { newId } from "@/lib/platform/ids";
import type { Actor } from "@/lib/platform/operation";
import { digest, hashPassword } from "./hashes";

export type UserRow = Omit<Actor, "locale" | "disabled"> & { locale: string; disabledAt?: Date | null };
export type NewUser = {
  name: string;
  password?: string;
  passwordHash?: string;
  owner?: boolean;
  locale?: Locale;
  timezone?: string;
};

export function toActor({ id, name, owner, locale, timezone, disabledAt, hookPoints }: UserRow): Actor {
  const unusual = { ...(disabledAt && { disabled: true as const }), ...(hookPoints?.[0] && { hookPoints }) };
  return { id, name, owner, locale: nearestLocale(locale), timezone, ...unusual };
}

/** An account that is being erased has given up its name for this one, and is listed nowhere. */
export const departedName = (id: string): string => `deleted-${id}`;
export const hasDeparted = ({ id, name }: Pick<User, "id" | "name">): boolean => name === departedName(id);

export function requireOwner(user: Actor): void {
  if (!user.owner) throw new Refusal("forbidden", "Only the owner can do that.", "只有所有者可以这样做。");
}

export function noSuchUser(): Refusal {
  return new Refusal("not_found", "No such user.", "没有这个用户。");
}

export function nameTaken(name: string): Refusal {
  return new Refusal("conflict", `name: "${name}" is taken.`, `用户名“${name}”已被使用。`);
}

export async function actorOf(scope: Scope, userId: string): Promise<Actor> {
  const row = await scope.db.user.findUnique({ where: { id: userId } });
  if (!row) throw noSuchUser();
  return toActor(row);
}

export async function findOwner(scope: Scope): Promise<Actor | null> {
  const row = await scope.db.user.findFirst({ where: { owner: true } });
  return row && toActor(row);
}

/** Whatever its case: phones capitalise the first letter. */
export async function findByName(scope: Scope, name: string): Promise<User | null> {
  const [row] = await scope.db.$queryRaw<User[]>`
    SELECT * FROM "User" WHERE lower("name") = lower(${name}) ORDER BY "name" = ${name} DESC LIMIT 1`;
  return row ?? null;
}

export async function createUser(tx: Tx, { password, ...user }: NewUser): Promise<Actor> {
  if (await findByName(tx, user.name)) throw nameTaken(user.name);
  const passwordHash = password === undefined ? user.passwordHash : await hashPassword(password);
  const [row] = await tx.db.user.createManyAndReturn({
    data: { ...user, id: newId(), passwordHash, createdAt: tx.clock.now() },
    skipDuplicates: true,
  });
  if (row) return toActor(row);
  throw user.owner ? new Refusal("conflict", "There is an owner already.", "已经有所有者了。") : nameTaken(user.name);
}

/** Makes one user's decisions take turns until the commit, without blocking inserts that refer to the user. */
export async function lockUser(tx: Tx, userId: string): Promise<void> {
  await tx.db.$executeRaw`SELECT 1 FROM "User" WHERE "id" = ${userId} FOR NO KEY UPDATE`;
}

export async function setHookPoints(tx: Tx, id: string, hookPoints: string[]): Promise<void> {
  await tx.db.user.updateMany({ where: { id }, data: { hookPoints } });
}

export async function ownerIsClaimed(scope: Scope): Promise<boolean> {
  return (await scope.db.user.count({ where: { owner: true, passwordHash: { not: null } } })) > 0;
}

export async function hasMembers(scope: Scope): Promise<boolean> {
  return (await scope.db.user.count({ where: { owner: false } })) > 0;
}

/** Derived, not stored, so that every start and every process gives the same link. */
export function claimTokenOf(scope: Scope, ownerId: string): string {
  return digest(`${scope.secrets.derive("claim")}:${ownerId}`);
}

/** Makes an unclaimed owner at first start. `claimUrl` is null once the owner is claimed. */
export async function ensureOwner(ctx: Ctx): Promise<{ owner: Actor; claimUrl: string | null }> {
  await ctx.db.user.createMany({
    data: { id: newId(), name: "owner", owner: true, createdAt: ctx.clock.now() },
    skipDuplicates: true,
  });
  const row = await ctx.db.user.findFirstOrThrow({ where: { owner: true } });
  const link = new URL(`/claim?token=${claimTokenOf(ctx, row.id)}`, siteOf(ctx.config));
  return { owner: toActor(row), claimUrl: row.passwordHash === null ? link.href : null };
}
