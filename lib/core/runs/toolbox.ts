import { z } from "zod";
import { estimateTokens } from "@/lib/adapters/models/tokens";
import type { ToolSpec } from "@/lib/adapters/models/types";
import { allows } from "@/lib/core/agents/tool-lists";
import type { Ctx, Scope } from "@/lib/platform/ctx";
import { type Actor, NoInput, type Procedure, procedure } from "@/lib/platform/operation";
import { describeMatch, familyNames, listOwn, ownTools, searchOwn } from "./own-tools";
import type { ActiveRun, Pins } from "./run";
import { type Briefing, defineTool, type Guide, type Tool } from "./tool";
import type { Effect, Permissions } from "./verdict";

const specs = new WeakMap<Tool, { spec: ToolSpec; tokens: number }>();

function specOf(tool: Tool): { spec: ToolSpec; tokens: number } {
  const known = specs.get(tool);
  if (known) return known;
  const parameters =
    tool.parameters ??
    z.toJSONSchema(tool.input, {
      io: "input",
      // Bounds are checked when the call comes, and would cost tokens in every request.
      override: ({ jsonSchema }) => {
        for (const bound of ["minimum", "maximum", "exclusiveMinimum", "minLength", "maxLength"])
          delete jsonSchema[bound];
      },
    });
  const spec = { name: tool.name, description: tool.description, parameters };
  const made = { spec, tokens: estimateTokens(JSON.stringify(spec)) };
  specs.set(tool, made);
  return made;
}

const availableTools = ({ seams, config }: Scope): Tool[] =>
  seams.tools.filter((tool) => tool.available?.(config) ?? true);

/** Two kinds may each have their own tool of one name. */
export function toolsOfKind(scope: Scope, kind: string): Tool[] {
  return availableTools(scope).filter(({ kinds }) => kinds?.includes(kind) ?? true);
}

export function pinnedTools(scope: Scope, run: ActiveRun): Tool[] {
  return toolsOfKind(scope, run.kind).filter(({ name }) => run.pins.tools.includes(name));
}

/** A model is not shown a tool that the lists would refuse. */
const offered = ({ lists }: Permissions, { name, essential }: Tool): boolean => essential || allows(lists, name);

/** A guide to a tool is of no use to a run that is not offered it. */
function guidesFor({ seams }: Scope, pins: Permissions, tools: Tool[]): Guide[] {
  return seams.guides.filter(
    ({ loads }) => !loads || tools.some((tool) => tool.name === loads[0] && offered(pins, tool)),
  );
}

export type Briefings = Map<Tool, Briefing>;

/** Of the tools that a kind lists from the start. Looked up before a run is pinned, since a transaction cannot. */
export async function briefingsFor(ctx: Ctx, user: Actor, kind: string): Promise<Briefings> {
  const briefings: Briefings = new Map();
  for (const tool of toolsOfKind(ctx, kind))
    if (tool.briefing && !tool.onDemand?.includes(kind)) briefings.set(tool, await tool.briefing(ctx, user));
  return briefings;
}

/** The tools that a new run has, and its system prompt with a line on those that it must ask for. */
export function toolsFor(
  scope: Scope,
  kind: string,
  pins: Pins & Permissions,
  briefings?: Briefings,
): { tools: string[]; system: string } {
  const { system, level, unattended } = pins;
  const tools = toolsOfKind(scope, kind).filter(
    ({ personal, notInherited }) => !(personal && pins.group) && !(notInherited && pins.inherited),
  );
  const loadable = tools.filter((tool) => tool.onDemand?.includes(kind) && offered(pins, tool));
  const more = [...[...loadable, ...guidesFor(scope, pins, tools)].map(({ name }) => name), ...familyNames(pins)];
  const folders = pins.folders.map(
    ({ name, access }) => `@${name}/ (${access === "write" ? "writable" : "read-only"})`,
  );
  const working = pins.folders.find((folder) => folder.working);
  const lines = [
    level === "read-only" &&
      unattended !== "observing" &&
      "You are read-only: writing in your folder needs the person's approval, so put everything in your message.",
    folders.length > 0 && `Your file tools also reach these folders of the person's: ${folders.join(", ")}.`,
    working &&
      `The person is working in @${working.name}/. "Here", "this folder" and their relative paths mean that one, so start such paths with @${working.name}/.${working.access === "write" ? " Put the files that they ask for there." : ""}`,
    ...tools.filter((tool) => offered(pins, tool)).map((tool) => briefings?.get(tool)?.(pins)),
    more.length > 0 && `tool_search loads these tools and guides: ${more.join(", ")}.`,
  ];
  return { tools: tools.map(({ name }) => name), system: [system, ...lines.filter(Boolean)].join("\n") };
}

/** The on-demand tools that a run starts with. */
export function loadedAtStart(thread: { loaded: string[] }, { pins }: ActiveRun): string[] {
  return [...new Set([...thread.loaded, ...(pins.loads ?? [])])];
}

const OWN_TOKENS = 16_000;

/** The newest that fit a quarter of the context. Nothing limits the size of another program's tools but this. */
function fitting(own: Tool[], window: number): Tool[] {
  let room = Math.min(OWN_TOKENS, window / 4);
  return own
    .toReversed()
    .filter((tool, index) => {
      room -= specOf(tool).tokens;
      return room >= 0 || index === 0;
    })
    .reverse();
}

/** The tools that the next request lists. `own` are the `ownTools` among those loaded, and `window` the context. */
export function listedTools(
  scope: Scope,
  { run, loaded, own = [] }: { run: ActiveRun; loaded: string[]; own?: Tool[] },
  window: number,
): { specs: ToolSpec[]; tokens: number } {
  const listed = pinnedTools(scope, run)
    .filter(({ name, onDemand, unlisted }) => !(unlisted || onDemand?.includes(run.kind)) || loaded.includes(name))
    .concat(fitting(own, window))
    .filter((tool) => offered(run.pins, tool))
    .map(specOf);
  return { specs: listed.map(({ spec }) => spec), tokens: listed.reduce((sum, { tokens }) => sum + tokens, 0) };
}

const wordsOf = (query: string): string[] => query.toLowerCase().match(/[a-z0-9_]{3,}/g) ?? [];

function matching<Item extends { name: string; description: string }>(items: Item[], query: string): Item[] {
  const words = wordsOf(query);
  const named = items.filter(({ name }) => words.includes(name));
  if (named.length > 0) return named;
  const score = ({ name, description }: Item): number =>
    words.filter((word) => new RegExp(`(?<![a-z])${word}`, "i").test(`${name} ${description}`)).length;
  return items
    .filter((item) => score(item) > 0)
    .sort((a, b) => score(b) - score(a))
    .slice(0, 3);
}

export const toolSearch: Tool = defineTool({
  name: "tool_search",
  description: "Load more tools or a guide, by name or English keywords.",
  effect: "read",
  essential: true,
  input: z.object({ query: z.string().max(500) }),
  async run({ query }, { ctx, user, run }) {
    const pinned = pinnedTools(ctx, run);
    const tools = pinned.filter((tool) => tool.onDemand?.includes(run.kind) && offered(run.pins, tool));
    const all = [...tools, ...guidesFor(ctx, run.pins, pinned)];
    const isNamed = ({ name }: { name: string }): boolean => wordsOf(query).includes(name);
    const named = [...all, ...pinned].filter(isNamed).map(({ name }) => name);
    const own = await searchOwn(ctx, run, query, named);
    const found = matching(all, query).filter((item) => !own.named || isNamed(item));
    const pointTo = (families = run.pins.families): string[] =>
      familyNames({ ...run.pins, families }).map((name) => `${name}: search for this to list its tools.`);
    if (found.length + own.found.length + own.others.length === 0) {
      const lines = [...all.map(({ name, description }) => `${name}: ${description}`), ...pointTo()];
      return `Nothing matches. There are:\n${lines.join("\n")}`;
    }
    const briefed = async (tool: Tool): Promise<string | undefined> => (await tool.briefing?.(ctx, user))?.(run.pins);
    const loaded = async (tool: Tool): Promise<string> =>
      [`Loaded ${tool.name}: ${tool.description}`, await briefed(tool)].filter(Boolean).join("\n");
    const texts = await Promise.all(found.map((item) => ("text" in item ? item.text : loaded(item))));
    // The best is loaded last, and so is the last to make room.
    const names = own.found.map(({ name }) => name).reverse();
    const briefings = new Set(await Promise.all((await ownTools(ctx, run, names)).map(briefed)));
    const outside = [...describeMatch(own), ...briefings].filter(Boolean);
    return {
      text: [...texts, ...pointTo(own.namesakes), ...outside].join("\n\n"),
      loads: [...found.flatMap((item) => ("text" in item ? (item.loads ?? []) : item.name)), ...names],
      tainting: outside.length > 0,
    };
  },
});

/** The tools that an allow or ask list can name. */
export const listTools: Procedure<object, { name: string; effect: Effect }[]> = procedure(
  NoInput,
  async (scope, user) =>
    [...availableTools(scope).filter(({ essential }) => !essential), ...(await listOwn(scope, user.id))].map(
      ({ name, effect }) => ({ name, effect }),
    ),
);
