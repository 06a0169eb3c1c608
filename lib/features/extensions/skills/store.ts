import { z } from "zod";
import { lockUser } from "@/lib/core/accounts/users";
import { later } from "@/lib/platform/clock";
import type { Ctx, Scope, Tx } from "@/lib/platform/ctx";
import type { Skill as SkillRow } from "@/lib/platform/db/generated/client";
import { transact } from "@/lib/platform/db/transact";
import { Refusal } from "@/lib/platform/errors";
import { inside } from "@/lib/platform/files/paths";
import { LOCALES } from "@/lib/platform/i18n";
import { newId } from "@/lib/platform/ids";
import type { Job } from "@/lib/platform/jobs/job";
import { wake } from "@/lib/platform/jobs/wake";
import { DAY } from "@/lib/platform/wall";
import { MB, MOST_BYTES, MOST_SKILLS } from "./limits";
import { writeManifest } from "./manifest";
import { SHIPPED } from "./shipped";

export const DRAFT_NEED = "skill_draft";

/** Longer than any request that is still writing a folder. */
const WRITING_MS = 3_600_000;

/** A skill as it is saved, or waits to be. */
export const Content = z.object({
  name: z.string(),
  description: z.string(),
  text: z.string(),
  allow: z.array(z.string()).nullable(),
  manual: z.boolean(),
  files: z.array(z.object({ path: z.string(), size: z.int() })),
  folder: z.string().nullable(),
  source: z.string().nullable(),
  remarks: z.array(z.record(z.enum(LOCALES), z.string())),
});
export type Content = z.infer<typeof Content>;

/** A shipped one's id is its name. */
export type Stored = Content & { id: string; enabled: boolean; shipped: boolean; updatedAt: Date | null };

export const skillsFolderOf = (userId: string): string => inside("skills", userId);

const BUILT_IN: Stored[] = SHIPPED.map(({ name, description, body }) => ({
  ...{ id: name, name, description, text: writeManifest({ name, description, body }), allow: null, manual: false },
  ...{ files: [], folder: null, source: null, remarks: [], enabled: true, shipped: true, updatedAt: null },
}));

/** Rows, with the shipped skills that none of them takes the place of. */
function merged(rows: SkillRow[]): Stored[] {
  const own = rows.flatMap(({ id, enabled, updatedAt, ...row }) =>
    row.text === null ? [] : [{ ...Content.parse(row), id, enabled, updatedAt, shipped: false }],
  );
  const shipped = BUILT_IN.flatMap((skill) => {
    const row = rows.find(({ name }) => name === skill.name);
    return row && row.text !== null ? [] : [{ ...skill, enabled: row?.enabled ?? true }];
  });
  return [...own, ...shipped];
}

/** All of a user's, newest first and the shipped ones last, without their `text`, which may be long. */
export async function skillsOf({ db }: Scope, userId: string): Promise<Omit<Stored, "text">[]> {
  const rows = await db.$queryRaw<SkillRow[]>`
    SELECT "id", "name", "description", left("text", 0) AS "text", "allow", "manual", "enabled", "files", "folder",
      "source", "remarks", "updatedAt" FROM "Skill" WHERE "userId" = ${userId} ORDER BY "createdAt" DESC, "name"`;
  return merged(rows).map(({ text: _, ...skill }) => skill);
}

export type Summary = Pick<Stored, "name" | "description">;

/** Those that a model may choose by itself, in the same order. Every turn reads them. */
export async function catalogueOf({ db }: Scope, userId: string): Promise<Summary[]> {
  const rows = await db.$queryRaw<(Summary & { own: boolean; offered: boolean })[]>`
    SELECT "name", "description", "text" IS NOT NULL AS "own", "enabled" AND NOT "manual" AS "offered"
    FROM "Skill" WHERE "userId" = ${userId} ORDER BY "createdAt" DESC, "name"`;
  const taken = new Set(rows.flatMap(({ name, own, offered }) => (own || !offered ? name : [])));
  return [...rows.filter(({ own, offered }) => own && offered), ...SHIPPED.filter(({ name }) => !taken.has(name))];
}

/** By their ids or names. */
export async function findStored({ db }: Scope, userId: string, keys: string[]): Promise<Stored[]> {
  const rows = await db.skill.findMany({ where: { userId, OR: [{ id: { in: keys } }, { name: { in: keys } }] } });
  return merged(rows).filter(({ id, name }) => keys.includes(id) || keys.includes(name));
}

export async function requireSkill(scope: Scope, userId: string, key: string): Promise<Stored> {
  const [skill] = await findStored(scope, userId, [key]);
  if (skill) return skill;
  throw new Refusal("not_found", "There is no such skill.", "没有这个技能。");
}

/** Removes a folder, its subject, unless a skill or an open draft has it. So a crash or a refusal leaves nothing behind. */
export const pruneSkill: Job = {
  name: "prune-skill",
  priority: "background",
  async run(ctx, folder) {
    const userId = folder.split("/")[1] ?? "";
    // The draft first: accepting it closes it and makes the row at once.
    const drafted = { userId, kind: DRAFT_NEED, state: "open", payload: { path: ["folder"], equals: folder } };
    if ((await ctx.db.need.count({ where: drafted })) > 0) return later(ctx.clock, 7 * DAY);
    if ((await ctx.db.skill.count({ where: { userId, folder } })) === 0) await ctx.files.remove(folder);
    return null;
  },
};

/** Writes a skill's files to a new folder, which goes again unless `saveSkill` follows. */
export async function stage(
  ctx: Ctx,
  userId: string,
  files: { path: string; bytes: Uint8Array }[],
): Promise<Pick<Content, "folder" | "files">> {
  if (files.length === 0) return { folder: null, files: [] };
  const folder = `${skillsFolderOf(userId)}/${newId()}`;
  await transact(ctx, "inbound", (tx) => wake(tx, pruneSkill, folder, later(tx.clock, WRITING_MS)));
  for (const { path, bytes } of files) await ctx.files.write(inside(folder, path), bytes);
  return { folder, files: files.map(({ path, bytes }) => ({ path, size: bytes.length })) };
}

export function nameTaken(name: string): Refusal {
  return new Refusal("conflict", `You already have a skill named ${name}.`, `你已经有一个名为 ${name} 的技能了。`);
}

/** Refuses one that the user has no room for, beside these others. */
export function checkRoom(
  all: Pick<Stored, "name" | "files" | "shipped">[],
  skill: { name: string; files: { size: number }[] },
): void {
  const others = all.filter(({ name, shipped }) => !shipped && name !== skill.name);
  const bytes = [...others, skill].flatMap(({ files }) => files).reduce((sum, { size }) => sum + size, 0);
  if (others.length < MOST_SKILLS && bytes <= MOST_BYTES) return;
  throw new Refusal(
    "too_large",
    `You can keep ${MOST_SKILLS} skills and ${MOST_BYTES / MB} MB. Delete one first.`,
    `最多保存 ${MOST_SKILLS} 个技能、共 ${MOST_BYTES / MB} MB，请先删除一些。`,
  );
}

/** With `replace`, it takes the place of one of its name, and keeps that one's switch. */
export async function saveSkill(tx: Tx, userId: string, content: Content, replace: boolean): Promise<Stored> {
  await lockUser(tx, userId);
  const { name } = content;
  const all = await skillsOf(tx, userId);
  const old = all.find((skill) => skill.name === name);
  if (old && !replace) throw nameTaken(name);
  checkRoom(all, content);
  const now = tx.clock.now();
  // Deleted and made again, since the client cannot set a JSON column back to NULL without one of its class instances.
  const kept = await tx.db.skill.findUnique({
    where: { userId_name: { userId, name } },
    select: { id: true, createdAt: true },
  });
  await tx.db.skill.deleteMany({ where: { userId, name } });
  const place = { id: newId(), createdAt: now, ...kept, userId, enabled: old?.enabled, updatedAt: now };
  await tx.db.skill.create({ data: { ...content, allow: content.allow ?? undefined, ...place } });
  // A run may still be using the old files.
  if (old?.folder && old.folder !== content.folder) await wake(tx, pruneSkill, old.folder, later(tx.clock, DAY));
  tx.live.changed(tx, userId);
  return requireSkill(tx, userId, place.id);
}
