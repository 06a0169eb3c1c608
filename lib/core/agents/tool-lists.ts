import { z } from "zod";
import { plain } from "@/lib/core/accounts/fields";
import { defineSetting } from "@/lib/core/accounts/setting";
import { findOwner } from "@/lib/core/accounts/users";
import type { Scope } from "@/lib/platform/ctx";
import { Refusal } from "@/lib/platform/errors";
import { type Command, command, NoInput, type Procedure, procedure } from "@/lib/platform/operation";

/** Tools by name, or by the start of a name and `*`. A list can only take away: `allow` is null for no limit. */
export type ToolLists = { allow: string[] | null; ask: string[] };

export const ToolPatterns: z.ZodType<string[]> = z
  .array(
    z
      .string()
      .max(100)
      .transform((text) => plain(text).toLowerCase())
      .pipe(z.string().regex(/^([\w.-]+\*?|\*)$/, "expected a tool's name, such as web_read or file_*")),
  )
  .max(200);

export const ToolLists: z.ZodType<ToolLists> = z.strictObject({
  allow: ToolPatterns.nullable().default(null),
  ask: ToolPatterns.default([]),
});

export function names(patterns: string[], tool: string): boolean {
  return patterns.some((pattern) => (pattern.endsWith("*") ? tool.startsWith(pattern.slice(0, -1)) : pattern === tool));
}

export function allows(lists: ToolLists[], tool: string): boolean {
  return lists.every(({ allow }) => allow === null || names(allow, tool));
}

/** A misspelt name in an ask list would seem to guard a tool, and would not. */
export function checkLists({ seams }: Scope, { allow, ask }: ToolLists): void {
  // A user's own tools come and go, and the owner's lists hold for those of every user.
  const known = (pattern: string): boolean =>
    seams.tools.some(({ name }) => names([pattern], name)) ||
    seams.toolsets.some(({ prefix }) => pattern.startsWith(prefix) || names([pattern], prefix));
  const unknown = [...(allow ?? []), ...ask].find((pattern) => !known(pattern));
  if (unknown)
    throw new Refusal("invalid_input", `tools: there is no tool ${unknown}.`, `没有名为 ${unknown} 的工具。`);
}

export const OWNER_LISTS = "tools";
const NO_LISTS: ToolLists = { allow: null, ask: [] };
const ownerLists = defineSetting(OWNER_LISTS, ToolLists, NO_LISTS);

/** The owner's lists, which hold for every agent of every user. */
export const getToolLists: Procedure<object, ToolLists> = procedure(NoInput, async (ctx) => {
  const owner = await findOwner(ctx);
  return owner ? ownerLists.read(ctx, owner.id) : NO_LISTS;
});

export const updateToolLists: Command<Partial<ToolLists>, ToolLists> = command(
  z.strictObject({ allow: ToolPatterns.nullable(), ask: ToolPatterns }).partial(),
  async (tx, user, changes) => {
    if (!user.owner)
      throw new Refusal("forbidden", "Only the owner can change these lists.", "只有所有者可以修改这些名单。");
    const before = await ownerLists.read(tx, user.id);
    const { allow = before.allow, ask = before.ask } = changes;
    checkLists(tx, { allow, ask });
    await ownerLists.write(tx, user.id, { allow, ask });
    return { allow, ask };
  },
);
