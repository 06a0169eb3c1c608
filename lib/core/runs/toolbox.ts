import { z } from "zod";
import { estimateTokens } from "@/lib/adapters/models/tokens";
import type { ToolSpec } from "@/lib/adapters/models/types";
import type { Scope } from "@/lib/platform/ctx";
import type { ActiveRun, Pins } from "./run";
import { defineTool, type Tool } from "./tool";

const specs = new WeakMap<Tool, { spec: ToolSpec; tokens: number }>();

function specOf(tool: Tool): { spec: ToolSpec; tokens: number } {
  const known = specs.get(tool);
  if (known) return known;
  const parameters = z.toJSONSchema(tool.input, {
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

/** Two kinds may each have their own tool of one name. */
function toolsOfKind(scope: Scope, kind: string): Tool[] {
  return scope.seams.tools.filter(({ kinds }) => kinds?.includes(kind) ?? true);
}

export function pinnedTools(scope: Scope, run: ActiveRun): Tool[] {
  return toolsOfKind(scope, run.kind).filter(({ name }) => run.pins.tools.includes(name));
}

/** The tools that a new run has, and its system prompt with a line on those that it must ask for. */
export function toolsFor(
  scope: Scope,
  kind: string,
  { system, level, unattended }: Pins,
): { tools: string[]; system: string } {
  const tools = toolsOfKind(scope, kind);
  const more = [...tools.filter(({ onDemand }) => onDemand?.includes(kind)), ...scope.seams.guides].map(
    ({ name }) => name,
  );
  const lines = [
    level === "read-only" &&
      unattended !== "observing" &&
      "You are read-only: you cannot write files, so put everything in your message.",
    more.length > 0 && `tool_search loads these tools and guides: ${more.join(", ")}.`,
  ];
  return { tools: tools.map(({ name }) => name), system: [system, ...lines.filter(Boolean)].join("\n") };
}

/** The tools that the next request lists. */
export function listedTools(
  scope: Scope,
  { run, loaded }: { run: ActiveRun; loaded: string[] },
): { specs: ToolSpec[]; tokens: number } {
  const listed = pinnedTools(scope, run)
    .filter(({ name, onDemand }) => !onDemand?.includes(run.kind) || loaded.includes(name))
    .map(specOf);
  return { specs: listed.map(({ spec }) => spec), tokens: listed.reduce((sum, { tokens }) => sum + tokens, 0) };
}

function matching<Item extends { name: string; description: string }>(items: Item[], query: string): Item[] {
  const words: string[] = query.toLowerCase().match(/[a-z0-9_]{3,}/g) ?? [];
  const named = items.filter(({ name }) => words.includes(name));
  if (named.length > 0) return named;
  const score = ({ name, description }: Item): number =>
    words.filter((word) => `${name} ${description}`.toLowerCase().includes(word)).length;
  return items
    .filter((item) => score(item) > 0)
    .sort((a, b) => score(b) - score(a))
    .slice(0, 3);
}

export const toolSearch: Tool = defineTool({
  name: "tool_search",
  description: "Load more tools or a guide, by name or English keywords.",
  effect: "read",
  input: z.object({ query: z.string().max(500) }),
  async run({ query }, { ctx, run }) {
    const tools = pinnedTools(ctx, run).filter(({ onDemand }) => onDemand?.includes(run.kind));
    const all = [...tools, ...ctx.seams.guides];
    const found = matching(all, query);
    if (found.length === 0)
      return `Nothing matches. There are:\n${all.map(({ name, description }) => `${name}: ${description}`).join("\n")}`;
    const text = found
      .map((item) => ("text" in item ? item.text : `Loaded ${item.name}: ${item.description}`))
      .join("\n\n");
    return { text, loads: found.filter((item) => !("text" in item)).map(({ name }) => name) };
  },
});
