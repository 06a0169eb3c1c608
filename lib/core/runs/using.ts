import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import type { ToolLists } from "@/lib/core/agents/tool-lists";

/**
 * A guide that is in use, such as a skill. `allow` narrows the run's tools. `folder`, a path of the storage port, is
 * shown to its programs, which then run only in the sandbox.
 */
export const InUse = z.object({
  name: z.string(),
  allow: z.array(z.string()).nullable(),
  folder: z.string().nullable(),
});
export type InUse = z.infer<typeof InUse>;

export function listsOf(using: InUse[] = []): ToolLists[] {
  return using.flatMap(({ allow }) => (allow ? [{ allow, ask: [] }] : []));
}

/** Those that narrow, each once. What keeps them for long must not name a folder, which goes with its version. */
export function narrowing(using: InUse[] = []): InUse[] {
  return using
    .flatMap(({ name, allow }) => (allow ? [{ name, allow, folder: null }] : []))
    .filter((guide, index, all) => all.findIndex((each) => isDeepStrictEqual(each, guide)) === index);
}

/** An earlier version of it stays in use too, so that taking up a new one never widens. */
export function takingUp<Pins extends { using?: InUse[]; lists: ToolLists[] }>(pins: Pins, guide: InUse): Pins {
  const { using = [], lists } = pins;
  if (using.some((each) => isDeepStrictEqual(each, guide))) return pins;
  return { ...pins, using: [...using, guide], lists: [...lists, ...listsOf([guide])] };
}

/** The folders of those in use, the newest of each. */
export function foldersOf(using: InUse[] = []): { name: string; folder: string }[] {
  const newest = new Map(using.flatMap(({ name, folder }) => (folder ? [[name, folder] as const] : [])));
  return [...newest].map(([name, folder]) => ({ name, folder }));
}
