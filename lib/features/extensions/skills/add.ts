import { z } from "zod";
import type { Ctx } from "@/lib/platform/ctx";
import { transact } from "@/lib/platform/db/transact";
import { isRefusal, Refusal } from "@/lib/platform/errors";
import { type Actor, type Procedure, procedure, sizedText } from "@/lib/platform/operation";
import { clip } from "@/lib/platform/text";
import { readAddress } from "./address";
import { type Bundle, bundleOf, type Found, findSkills, runnable, type Unfit } from "./bundle";
import { folderBundle } from "./folder";
import { LARGEST_MANIFEST, MOST_ENTRIES, MOST_SKILLS } from "./limits";
import { MANIFEST, plainName } from "./manifest";
import { type Skill, skillOf, toolNames } from "./operations";
import { fileBundle, withAddress } from "./remote";
import { type Content, checkRoom, nameTaken, saveSkill, skillsOf, stage } from "./store";

export type Added = {
  /** In a preview none is saved, and their ids are their names. */
  skills: (Skill & { replaces: boolean })[];
  /** Those that could not be added, where others could. */
  refused: { path: string; message: string }[];
};

type Choices = { only?: string[]; replace: boolean; preview: boolean };

/** A query gives them as text. */
const Flag = z.union([z.boolean(), z.stringbool()]).default(false);

export const Choices = z.object({
  only: z
    .union([z.array(z.string()), z.string().transform((text) => text.split(","))])
    .pipe(z.array(z.string().max(200)).min(1).max(MOST_SKILLS))
    .optional()
    .describe("The names of those to add, where there are several"),
  replace: Flag.describe("Each takes the place of one of its name"),
  preview: Flag.describe("Only say what would be added"),
}) satisfies z.ZodType<Choices>;

const about = ({ path, refusal: { code, words } }: Unfit): Refusal =>
  new Refusal(code, `${clip(path, 200)}: ${words.en}`, `${clip(path, 200)}：${words["zh-CN"]}`);

/** Writes a found skill's files to the store, and gives what to save. */
export async function staged(ctx: Ctx, userId: string, bundle: Bundle, skill: Found): Promise<Omit<Content, "source">> {
  const contents = await bundle.read(skill.files);
  const files = skill.files.map(({ place }, index) => ({
    path: place,
    bytes: runnable(place, contents[index] as Uint8Array),
  }));
  return { ...skill, ...(await stage(ctx, userId, files)) };
}

/** The skills of a bundle. Refuses it if none is sound. */
export async function skillsIn(ctx: Ctx, bundle: Bundle): Promise<{ found: [Found, ...Found[]]; unfit: Unfit[] }> {
  const { found, unfit } = await findSkills(bundle, toolNames(ctx));
  const [first, ...rest] = found;
  if (!first) throw about(unfit[0] as Unfit);
  return { found: [first, ...rest], unfit };
}

async function add(ctx: Ctx, user: Actor, bundle: Bundle, source: string | null, choices: Choices): Promise<Added> {
  const { replace, preview } = choices;
  const { found, unfit } = await skillsIn(ctx, bundle);
  const only = choices.only?.map(plainName);
  const missing = only?.find((name) => !found.some((skill) => skill.name === name));
  if (missing !== undefined) {
    const broken = unfit.find(({ path }) => plainName(path.split("/").at(-2) ?? "") === missing);
    throw broken
      ? about(broken)
      : new Refusal("not_found", `only: it has no skill named ${missing}.`, `里面没有名为 ${missing} 的技能。`);
  }
  const had = await skillsOf(ctx, user.id);
  const skills: Added["skills"] = [];
  const failed: Unfit[] = [];
  for (const skill of found.filter(({ name }) => only?.includes(name) ?? true)) {
    const { name } = skill;
    const replaces = had.some((each) => each.name === name);
    if (preview) {
      const files = skill.files.map(({ place, size }) => ({ path: place, size }));
      const unsaved = { ...skill, id: name, files, source, enabled: true, shipped: false, updatedAt: null };
      skills.push({ ...skillOf(user, unsaved), replaces });
      continue;
    }
    try {
      // Both are checked again as it is saved. Here they spare the writing of its files.
      if (replaces && !replace) throw nameTaken(name);
      checkRoom([...had, ...skills.filter((each) => !each.replaces)], skill);
      const content = { ...(await staged(ctx, user.id, bundle, skill)), source };
      const saved = await transact(ctx, "inbound", (tx) => saveSkill(tx, user.id, content, replace));
      skills.push({ ...skillOf(user, saved), replaces });
    } catch (error) {
      if (!isRefusal(error)) throw error;
      failed.push({ path: name, refusal: error });
    }
  }
  if (failed[0] && skills.length === 0) throw failed[0].refusal;
  const refused = [...failed, ...(only ? [] : unfit)];
  return { skills, refused: refused.map(({ path, refusal }) => ({ path, message: refusal.words[user.locale] })) };
}

export const addSkills: Procedure<Choices & { url?: string; path?: string; text?: string }, Added> = procedure(
  Choices.extend({
    url: z.string().min(1).max(2_000).optional().describe("A git repository, a folder in one, or a zip"),
    path: z.string().min(1).max(1_000).optional().describe("A folder of the server's. For the owner only"),
    text: sizedText(LARGEST_MANIFEST).optional().describe("A SKILL.md"),
  }).refine(
    ({ url, path, text }) => [url, path, text].filter((given) => given !== undefined).length === 1,
    "give one of url, path and text",
  ),
  async (ctx, user, { url, path, text = "", ...choices }) => {
    if (url) {
      const address = readAddress(url);
      return withAddress(ctx, user, address, (bundle) => add(ctx, user, bundle, address.source, choices));
    }
    if (!path) return add(ctx, user, bundleOf("", [{ path: MANIFEST, bytes: Buffer.from(text) }]), null, choices);
    const folder = await folderBundle(ctx, user, path);
    return add(ctx, user, folder, folder.source, choices);
  },
);

/** One file with no folder is a zip or a SKILL.md, whatever its name. More are a folder's. */
export const uploadSkills: Procedure<Choices & { files: { path: string; bytes: Uint8Array }[] }, Added> = procedure(
  Choices.extend({
    files: z
      .array(z.object({ path: z.string().max(2_000), bytes: z.instanceof(Uint8Array) }))
      .min(1)
      .max(MOST_ENTRIES),
  }),
  async (ctx, user, { files, ...choices }) => {
    const alone = files.length === 1 && files.find(({ path }) => !path.includes("/"));
    const bundle = alone
      ? await fileBundle(alone.path.replace(/^skill\.md.*|\.\w+$/i, ""), alone.bytes)
      : bundleOf("", files);
    return add(ctx, user, bundle, null, choices);
  },
);
