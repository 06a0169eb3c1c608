import { z } from "zod";
import { containerOf } from "@/lib/adapters/documents/container";
import { lockUser } from "@/lib/core/accounts/users";
import { decodeText } from "@/lib/platform/charset";
import type { Ctx, Scope } from "@/lib/platform/ctx";
import { isRefusal, Refusal } from "@/lib/platform/errors";
import { inside, quoted } from "@/lib/platform/files/paths";
import { newId } from "@/lib/platform/ids";
import { wake } from "@/lib/platform/jobs/wake";
import {
  type Actor,
  ById,
  type Command,
  command,
  Paging,
  type Procedure,
  procedure,
  sizedText,
} from "@/lib/platform/operation";
import { LARGEST_MANIFEST } from "./limits";
import { MANIFEST, readManifest } from "./manifest";
import { pruneSkill, requireSkill, type Stored, saveSkill, skillsOf } from "./store";

export type Skill = {
  id: string;
  name: string;
  description: string;
  enabled: boolean;
  shipped: boolean;
  /** It is used only when the person names or chooses it. */
  manual: boolean;
  /** What it narrows a run to. Null for no limit. */
  tools: string[] | null;
  /** Those beside its SKILL.md. */
  files: { path: string; size: number }[];
  source: string | null;
  remarks: string[];
  updatedAt: Date | null;
};

export type WholeSkill = Skill & { text: string };

export function skillOf({ locale }: Actor, stored: Omit<Stored, "text" | "folder">): Skill {
  const { id, name, description, enabled, shipped, manual, allow: tools, files, source, updatedAt } = stored;
  const remarks = stored.remarks.map((remark) => remark[locale]);
  return { id, name, description, enabled, shipped, manual, tools, files, source, remarks, updatedAt };
}

const wholeOf = (user: Actor, stored: Stored): WholeSkill => ({ ...skillOf(user, stored), text: stored.text });

export const toolNames = ({ seams }: Scope): string[] => seams.tools.map(({ name }) => name);

export const listSkills: Procedure<Paging, Skill[]> = procedure(Paging, async (ctx, user, { limit, offset }) =>
  (await skillsOf(ctx, user.id)).slice(offset, offset + limit).map((stored) => skillOf(user, stored)),
);

/** Here and below, `id` may be its name. */
export const getSkill: Procedure<ById, WholeSkill> = procedure(ById, async (ctx, user, { id }) =>
  wholeOf(user, await requireSkill(ctx, user.id, id)),
);

/** A new `text` for a shipped skill makes one of the user's own, which takes its place. */
export const updateSkill: Command<ById & { enabled?: boolean; text?: string }, WholeSkill> = command(
  z.strictObject({
    id: z.string().min(1).max(100),
    enabled: z.boolean().optional(),
    text: sizedText(LARGEST_MANIFEST).optional(),
  }),
  async (tx, user, { id, enabled, text }) => {
    const userId = user.id;
    await lockUser(tx, userId);
    const { name, files, folder, source, text: old } = await requireSkill(tx, userId, id);
    if (text !== undefined && text !== old) {
      const manifest = await readManifest(text, name, toolNames(tx));
      // Conversations and projects choose a skill by its name.
      if (manifest.name !== name)
        throw new Refusal(
          "invalid_input",
          `text: its name must stay ${name}. For another name, add a new skill.`,
          `名称必须仍是 ${name}。要用别的名称，请添加一个新技能。`,
        );
      await saveSkill(tx, userId, { ...manifest, files, folder, source }, true);
    }
    if (enabled !== undefined) {
      const now = tx.clock.now();
      const create = { id: newId(), userId, name, enabled, createdAt: now, updatedAt: now };
      await tx.db.skill.upsert({ where: { userId_name: { userId, name } }, create, update: { enabled } });
    }
    return wholeOf(user, await requireSkill(tx, userId, name));
  },
);

/** A shipped one that it took the place of is back. */
export const deleteSkill: Command<ById, ById> = command(ById, async (tx, user, { id: key }) => {
  await lockUser(tx, user.id);
  const { id, shipped, folder } = await requireSkill(tx, user.id, key);
  if (shipped)
    throw new Refusal(
      "conflict",
      "A shipped skill cannot be deleted. Switch it off.",
      "内置技能不能删除，可以把它关掉。",
    );
  await tx.db.skill.deleteMany({ where: { id, userId: user.id } });
  if (folder) await wake(tx, pruneSkill, folder);
  return { id };
});

/** Authors write REFERENCE.md for reference.md, and models add the folder that programs see. */
export async function fileOf(ctx: Ctx, skill: Stored, asked: string): Promise<{ path: string; bytes: Uint8Array }> {
  const [given, mount] = [asked.normalize("NFC"), `/skills/${skill.name}/`];
  const wanted = (given.startsWith(mount) ? given.slice(mount.length) : given).replace(/^\.\//, "");
  if (wanted.toLowerCase() === MANIFEST.toLowerCase()) return { path: MANIFEST, bytes: Buffer.from(skill.text) };
  const paths = skill.files.map(({ path }) => path);
  const path = paths.find((each) => each.toLowerCase() === wanted.toLowerCase());
  const bytes = path && skill.folder && (await ctx.files.read(inside(skill.folder, path)));
  if (path && bytes) return { path, bytes };
  throw new Refusal(
    "not_found",
    `${skill.name} has no file ${quoted(asked)}.`,
    `${skill.name} 里没有 ${quoted(asked)} 这个文件。`,
  );
}

/** Null for what is not text. */
export function textIn(bytes: Uint8Array): string | null {
  const text = decodeText(bytes);
  return containerOf(bytes) || text.includes("\0") ? null : text.replace(/\r\n?/g, "\n");
}

export const getSkillFile: Procedure<ById & { path: string }, { path: string; size: number; text: string | null }> =
  procedure(
    z.object({ id: z.string().min(1).max(100), path: z.string().min(1).max(1_000) }),
    async (ctx, user, input) => {
      const { path, bytes } = await fileOf(ctx, await requireSkill(ctx, user.id, input.id), input.path);
      return { path, size: bytes.length, text: textIn(bytes) };
    },
  );

/** A zip that this and other agents can add. */
export const exportSkill: Procedure<ById, { name: string; zip: ReadableStream<Uint8Array> }> = procedure(
  ById,
  async (ctx, user, { id }) => {
    const skill = await requireSkill(ctx, user.id, id);
    const { makeZip } = await import("client-zip");
    return { name: `${skill.name}.zip`, zip: makeZip(membersOf(ctx, skill, skill.name)) };
  },
);

type Member = { name: string; lastModified: Date; input: Uint8Array };

/** Hears of a file that cannot be read, which then fails nothing. */
type LeaveOut = (name: string, why: Refusal) => void;

async function* membersOf(ctx: Ctx, skill: Stored, at: string, leaveOut?: LeaveOut): AsyncGenerator<Member> {
  const lastModified = skill.updatedAt ?? ctx.clock.now();
  for (const { path } of [{ path: MANIFEST }, ...skill.files]) {
    const name = `${at}/${path}`;
    const file = await fileOf(ctx, skill, path).catch((error: unknown) => {
      if (!leaveOut || !isRefusal(error)) throw error;
      leaveOut(name, error);
    });
    if (file) yield { name, lastModified, input: file.bytes };
  }
}

/** For an export of the whole account. */
export async function* ownSkillFiles(ctx: Ctx, userId: string, leaveOut: LeaveOut): AsyncGenerator<Member> {
  for (const { id, name, shipped } of await skillsOf(ctx, userId))
    if (!shipped) yield* membersOf(ctx, await requireSkill(ctx, userId, id), `skills/${name}`, leaveOut);
}
