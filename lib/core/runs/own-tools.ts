// Tools that are one user's own, and so are rows. A run that pinned no family of them asks the database nothing.
import { z } from "zod";
import { allows, type ToolLists } from "@/lib/core/agents/tool-lists";
import type { Scope } from "@/lib/platform/ctx";
import { clip, oneLine } from "@/lib/platform/text";
import { data } from "./markup";
import type { ActiveRun } from "./run";
import type { Tool } from "./tool";
import type { Effect } from "./verdict";

/** The tools whose names start with `prefix`. `name` is the person's for them. */
export const Family = z.object({ prefix: z.string(), name: z.string() });
export type Family = z.infer<typeof Family>;

export type OwnTool = { name: string; description: string; effect: Effect };

/** Its tools are all loaded on demand, and what they say of themselves is text from outside. */
export type Toolset = {
  /** Starts the name of each of its tools. */
  prefix: string;
  list(scope: Scope, userId: string): Promise<OwnTool[]>;
  /** Those of these names that the user has. */
  load(scope: Scope, userId: string, names: string[]): Promise<Tool[]>;
};

/** Of the arguments of any such tool. Whoever serves it checks the rest. */
export const OwnInput: z.ZodType<Record<string, unknown>> = z.record(z.string(), z.unknown());

const MOST_LOADED = 20;
const MOST_FOUND = 5;
const MOST_NAMED = 150;

export const isOwn = ({ seams }: Scope, name: string): boolean =>
  seams.toolsets.some(({ prefix }) => name.startsWith(prefix));

const inRun = ({ pins }: ActiveRun, name: string): boolean =>
  pins.families?.some(({ prefix }) => name.startsWith(prefix)) ?? false;

export async function ownTools(scope: Scope, run: ActiveRun, names: string[]): Promise<Tool[]> {
  const tools: Tool[] = [];
  for (const { prefix, load } of scope.seams.toolsets) {
    const wanted = names.filter((name) => name.startsWith(prefix) && inRun(run, name));
    if (wanted.length > 0) tools.push(...(await load(scope, run.userId, wanted)));
  }
  return tools.sort((a, b) => names.indexOf(a.name) - names.indexOf(b.name));
}

export async function listOwn(scope: Scope, userId: string): Promise<OwnTool[]> {
  return (await Promise.all(scope.seams.toolsets.map(({ list }) => list(scope, userId)))).flat();
}

/** Each is paid for in every request, so a thread lists only those that it loaded last. */
export function withLoaded(scope: Scope, before: string[], added: string[]): string[] {
  const kept = before.filter((name) => !(isOwn(scope, name) && added.includes(name)));
  const loaded = [...new Set([...kept, ...added])];
  const dropped = loaded.filter((name) => isOwn(scope, name)).slice(0, -MOST_LOADED);
  return loaded.filter((name) => !dropped.includes(name));
}

/** As the system prompt names them, leaving out those of which the lists allow nothing. */
export function familyNames({ families = [], lists }: { families?: Family[]; lists: ToolLists[] }): string[] {
  return families
    .filter(({ prefix }) =>
      lists.every((list) => allows([list], prefix) || list.allow?.some((pattern) => pattern.startsWith(prefix))),
    )
    .map(({ prefix, name }) => (prefix.endsWith(`_${name.toLowerCase()}_`) ? `${prefix}*` : `${prefix}* (${name})`));
}

/** Words without their endings, and Chinese in pairs of characters. */
function termsOf(query: string): string[] {
  const words = (query.match(/[a-z0-9]{3,}/g) ?? []).map((word) => word.replace(/(?<=.{4})(ing|e?s|e)$/, ""));
  const pairs = [...query.matchAll(/(?=(\p{Script=Han}{2}))/gu)].map(([, pair = ""]) => pair);
  return [...new Set([...words, ...pairs])].filter((term) => !["mcp", "the", "and", "for", "tool"].includes(term));
}

/** Best first. A rare word counts for more than a common one, and one in a name for more than one in a description. */
function ranked(tools: OwnTool[], terms: string[]): OwnTool[] {
  const rows = tools.map((tool) => ({ tool, text: `${tool.name} ${tool.description}`.toLowerCase(), score: 0 }));
  for (const term of terms) {
    const hits = rows.filter(({ text }) => text.includes(term));
    for (const hit of hits)
      hit.score += Math.log(1 + rows.length / hits.length) * (hit.tool.name.includes(term) ? 3 : 1);
  }
  const best = rows.reduce((most, { score }) => Math.max(most, score), 0);
  return rows
    .filter(({ score }) => score > best / 4)
    .sort((a, b) => b.score - a.score || a.tool.name.length - b.tool.name.length)
    .map(({ tool }) => tool);
}

/** `found` are to be loaded and `others` only shown. `named` says that the query named them or their family. */
type OwnMatch = { found: OwnTool[]; others: OwnTool[]; named: boolean };

const namesOf = ({ prefix, name }: Family): string[] => [prefix.split("_").at(-2) ?? "", name.toLowerCase()];

function matchOwn(tools: OwnTool[], families: Family[], query: string): OwnMatch {
  const words: string[] = query.match(/[a-z0-9_]+/g) ?? [];
  const exact = tools.filter(({ name }) => words.includes(name)).slice(0, MOST_LOADED);
  if (exact.length > 0) return { found: exact, others: [], named: true };

  const parts = query.split(/[\s_*,.:()]+/);
  const meant = families.filter((family) => namesOf(family).some((name) => parts.includes(name)));
  const within = tools.filter(({ name }) => meant.some(({ prefix }) => name.startsWith(prefix)));
  const rest = parts.filter((part) => !meant.some((family) => namesOf(family).includes(part))).join(" ");
  const best = ranked(meant.length > 0 ? within : tools, termsOf(rest));
  const named = meant.length > 0;
  if (best.length > 0 || !named)
    return { found: best.slice(0, MOST_FOUND), others: best.slice(MOST_FOUND, 3 * MOST_FOUND), named };
  return within.length > MOST_FOUND ? { found: [], others: within, named } : { found: within, others: [], named };
}

/**
 * `builtIn` are Errand's own tools and guides that the query names. Such a query must not bring in text from outside
 * by its other words, nor by a family that shares their name, as a server "memory" does. Those are its `namesakes`.
 */
export async function searchOwn(
  scope: Scope,
  run: ActiveRun,
  typed: string,
  builtIn: string[],
): Promise<OwnMatch & { namesakes: Family[] }> {
  const { families = [], lists } = run.pins;
  const query = typed
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[a-z0-9_]+/g, (word) => (builtIn.includes(word) ? "" : word));
  const all = families.length > 0 ? await listOwn(scope, run.userId) : [];
  const match = matchOwn(
    all.filter(({ name }) => inRun(run, name) && allows(lists, name)),
    families,
    query,
  );
  if (builtIn.length === 0 || match.named) return { ...match, namesakes: [] };
  const namesakes = families.filter((family) => namesOf(family).some((name) => builtIn.includes(name)));
  return { ...match, found: [], others: [], namesakes };
}

export function describeMatch({ found, others }: OwnMatch): string[] {
  const lines = (tools: OwnTool[], length: number): string =>
    data(tools.map(({ name, description }) => `${name}: ${clip(oneLine(description), length)}`).join("\n"));
  const unnamed =
    others.length > MOST_NAMED ? `\nThere are ${others.length - MOST_NAMED} more: search by keywords.` : "";
  return [
    found.length > 0 && `Loaded:\n${lines(found, 100)}`,
    others.length > 0 &&
      `Not loaded. Search for one by its name to load it:\n${lines(others.slice(0, MOST_NAMED), others.length > 40 ? 40 : 100)}${unnamed}`,
  ].filter((text) => text !== false);
}
