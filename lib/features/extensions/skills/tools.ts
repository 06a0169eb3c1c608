import { z } from "zod";
import { allows } from "@/lib/core/agents/tool-lists";
import { data, inert, note } from "@/lib/core/runs/markup";
import { kindOf } from "@/lib/core/runs/run";
import { defineTool, type Tool, type ToolCall } from "@/lib/core/runs/tool";
import { inputsOf, personInputs } from "@/lib/core/runs/transcript";
import { type InUse, takingUp } from "@/lib/core/runs/using";
import { SHELL_TOOL } from "@/lib/features/shell/plan";
import type { Scope } from "@/lib/platform/ctx";
import { Refusal } from "@/lib/platform/errors";
import { quoted } from "@/lib/platform/files/paths";
import { bodyOf, plainName } from "./manifest";
import { fileOf, textIn, toolNames } from "./operations";
import { catalogueText, instructionsOf, inUse, listingOf, pageOf, termsOf } from "./prompts";
import { SHIPPED } from "./shipped";
import { catalogueOf, findStored, type Stored, type Summary } from "./store";
import { READ, USE } from "./tool-names";

const MOST_MATCHES = 8;
/** Of the model's room, for the lines around a skill's own text. */
const SPARE = 300;

/** The on-demand tools that a skill's instructions need: those that they name, and those for its files. */
export function loadsOf(scope: Scope, skill: Stored): string[] {
  if (skill.shipped) return SHIPPED.find(({ name }) => name === skill.name)?.loads ?? [];
  const named = new Set(bodyOf(skill.text).match(/\w+/g));
  const tools = toolNames(scope).filter((name) => name.includes("_") && named.has(name));
  return [READ, ...tools, ...(inUse(skill).folder ? [SHELL_TOOL] : [])];
}

/** By whole words, or by pairs of characters where words have no spaces between them. */
function matching(skills: Summary[], query: string): Summary[] {
  const plain = plainName(query);
  const pairs = [...plain.matchAll(/(?=(\p{sc=Han}{2}))/gu)].map(([, pair]) => pair ?? "");
  const terms = [...plain.split("-").filter((word) => word.length > 1), ...pairs];
  return skills
    .map((skill) => ({ skill, text: `${skill.name} ${skill.description}`.toLowerCase() }))
    .map(({ skill, text }) => ({ skill, score: terms.filter((term) => text.includes(term)).length }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .slice(0, MOST_MATCHES)
    .map(({ skill }) => skill);
}

const noSkill = (name: string): Refusal =>
  new Refusal("not_found", `There is no skill ${quoted(name)}. Go on without it.`, `没有名为 ${quoted(name)} 的技能。`);

const isInUse = ({ run }: ToolCall, name: string): boolean =>
  run.pins.using?.some((each) => each.name === name) ?? false;

/** One that its author keeps from a model's own choice must have been asked for, and not by text from outside. */
async function mayUse(call: ToolCall, { enabled, manual, name }: Stored): Promise<boolean> {
  if (!enabled || !manual || isInUse(call, name)) return enabled;
  const { ctx, run } = call;
  const asked = await (kindOf(ctx, run).foreground ? personInputs(ctx, run.id) : inputsOf(ctx, run.threadId));
  const spaced = (text: string): string => text.toLowerCase().replace(/[\s_-]+/g, " ");
  return asked.some(({ text, person, untrusted }) => (person || !untrusted) && spaced(text).includes(spaced(name)));
}

/** Whether the model still sees this text, from an earlier call or note. */
async function isShown({ db }: Scope, threadId: string, text: string): Promise<boolean> {
  const [row] = await db.$queryRaw<{ shown: boolean }[]>`
    SELECT EXISTS (SELECT FROM "Entry" e JOIN "Thread" t ON t."id" = e."threadId"
      WHERE t."id" = ${threadId} AND e."seq" > t."compacted" AND NOT e."withheld" AND strpos(e."body"->>'text', ${text}) > 0) AS "shown"`;
  return row?.shown ?? false;
}

/** The system prompt may have described the host's shell, or none. */
async function shellText({ ctx, user, run }: ToolCall, guide: InUse): Promise<string | undefined> {
  const pins = takingUp(run.pins, guide);
  if (!guide.folder || !allows(pins.lists, SHELL_TOOL)) return undefined;
  return (await ctx.seams.tools.find(({ name }) => name === SHELL_TOOL)?.briefing?.(ctx, user))?.(pins);
}

const skillUse: Tool = defineTool({
  name: USE,
  description: "Load a skill.",
  // As a read it would run beside the calls after it, which it may narrow.
  effect: "write",
  risk: () => ({ bookkeeping: true }),
  personal: true,
  input: z.object({ name: z.string().min(1).max(200) }),
  async briefing(ctx, user) {
    const text = catalogueText(await catalogueOf(ctx, user.id));
    return () => text;
  },
  async run({ name }, call) {
    const { ctx, user, run, room } = call;
    const [skill] = await findStored(ctx, user.id, [plainName(name)]);
    if (!skill || !(await mayUse(call, skill))) {
      const near = matching(await catalogueOf(ctx, user.id), name);
      if (near.length === 0) throw noSkill(name);
      return `No skill has that name. If one of these fits, call ${USE} with its name:\n${listingOf(near)}`;
    }
    const takesUp = inUse(skill);
    const terms = [termsOf(skill, kindOf(ctx, run).foreground ? "turn" : "task"), await shellText(call, takesUp)];
    const instructions = instructionsOf(skill, room - SPARE);
    const shown = await isShown(ctx, run.threadId, instructions);
    const text = `${note(inert(terms.filter(Boolean).join("\n")))}\n${shown ? "Its instructions are above, unchanged." : instructions}`;
    // From a function, whose text is never cut. It counts as outside text, although it is not marked as such.
    return async () => ({ text, takesUp, loads: loadsOf(ctx, skill), tainting: !skill.shipped });
  },
});

const skillRead: Tool = defineTool({
  name: READ,
  description: "Read a file of a skill that is in use.",
  effect: "read",
  unlisted: true,
  essential: true,
  personal: true,
  input: z.object({
    name: z.string().min(1).max(200).describe("The skill's"),
    path: z.string().min(1).max(1_000).describe("A file, or a folder to list"),
    offset: z.int().min(0).optional(),
  }),
  async run({ name, path: asked, offset = 0 }, call) {
    const { ctx, user, room } = call;
    const [skill] = await findStored(ctx, user.id, [plainName(name)]);
    if (!skill?.enabled) throw noSkill(name);
    if (!isInUse(call, skill.name))
      throw new Refusal(
        "conflict",
        `${skill.name} is not in use. Call ${USE} first.`,
        `技能 ${skill.name} 还没有启用。`,
      );
    const folder = `${asked}/`.replace(`/skills/${skill.name}/`, "").replace(/^\.?\/+|(?<=\/)\/+$/g, "");
    const within = skill.files.flatMap(({ path }) => (path.startsWith(folder) ? path : []));
    if (within.length > 0) return { text: within.join("\n"), untrusted: true };
    const { path, bytes } = await fileOf(ctx, skill, asked);
    const whole = textIn(bytes);
    if (whole === null)
      throw new Refusal(
        "invalid_input",
        `${quoted(path)} is not text. A command can copy it from /skills/${skill.name}/.`,
        `${quoted(path)} 不是文本文件。`,
      );
    const prose = /\.(md|markdown|txt)$/i.test(path);
    const page = pageOf(skill.name, path, whole, offset, room - SPARE);
    // Its prose is instructions, as its SKILL.md is. Its code and data are not.
    const text = prose ? page : data(page);
    return { text: page ? text : "There is no more.", tainting: !skill.shipped };
  },
});

export const skillTools: Tool[] = [skillUse, skillRead];
