import type { ToolLists } from "@/lib/core/agents/tool-lists";

export const CHOICES = ["allow", "ask", "off"] as const;
export type Choice = (typeof CHOICES)[number];

function wildcardIn(patterns: string[] | null, tool: string): string | undefined {
  return patterns?.find(
    (pattern) => pattern !== tool && pattern.endsWith("*") && tool.startsWith(pattern.slice(0, -1)),
  );
}

export function choiceOf({ allow, ask }: ToolLists, tool: string): Choice {
  const named = (patterns: string[]): boolean => patterns.includes(tool) || wildcardIn(patterns, tool) !== undefined;
  if (allow && !named(allow)) return "off";
  return named(ask) ? "ask" : "allow";
}

/** The pattern, such as `file_*`, that this choice would have to break up. It covers future tools too, so it stays. */
export function patternAgainst({ allow, ask }: ToolLists, tool: string, choice: Choice): string | undefined {
  return choice === "ask" ? undefined : wildcardIn(choice === "off" ? allow : ask, tool);
}

/** The lists with one tool's choice changed, and every other entry as it was. */
export function withChoice(lists: ToolLists, tools: string[], tool: string, choice: Choice): ToolLists {
  const without = (patterns: string[]): string[] => patterns.filter((pattern) => pattern !== tool);
  const ask = choice === "ask" && !wildcardIn(lists.ask, tool) ? [...without(lists.ask), tool] : without(lists.ask);
  if (choice === "off") return { allow: without(lists.allow ?? tools), ask };
  if (!lists.allow || choiceOf(lists, tool) !== "off") return { allow: lists.allow, ask };
  const allow = [...lists.allow, tool];
  const everything = allow.length === tools.length && tools.every((name) => allow.includes(name));
  return { allow: everything ? null : allow, ask };
}
