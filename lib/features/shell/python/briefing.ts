import { sandboxOf } from "@/lib/adapters/sandbox/probe";
import type { Briefing } from "@/lib/core/runs/tool";
import type { Ctx } from "@/lib/platform/ctx";
import type { Words } from "@/lib/platform/i18n";
import type { Actor } from "@/lib/platform/operation";
import { onlyReads, pathOnHost, worksOnHost } from "../reach";
import { findPython } from "./find";
import { INSTEAD, whyNotOnHost } from "./terms";

export const noPython = (why: Words): string => `There is no Python here. ${why.en} ${INSTEAD}`;

/** Which Python a run has, with what packages, and how far it reaches. */
export async function briefing(ctx: Ctx, user: Actor): Promise<Briefing> {
  const [python, sandbox] = await Promise.all([findPython(ctx), sandboxOf(ctx)]);
  if (!("path" in python)) return () => noPython(python);
  const { version, packages } = python;
  const what = [
    `python_run is Python ${version} with ${packages.join(", ") || "the standard library only"}.`,
    !packages.includes("openpyxl") &&
      "It has no openpyxl: get a sheet as CSV with table_query's `save` (open it as utf-8-sig), and make XLSX with document_write.",
  ];
  return (pins) => {
    const folders = pins.folders.filter(({ access }) => access !== "none");
    if (sandbox.name !== "bubblewrap" && !worksOnHost(user.owner, pins)) return whyNotOnHost(pins, sandbox.why);
    const reach =
      sandbox.name === "bubblewrap"
        ? [
            "It has no network, so no pip.",
            onlyReads(pins) && "It can write only in /tmp.",
            folders.length > 0 && "It can read @ folders but not change them: use file tools or shell_exec for that.",
          ]
        : [
            "It runs on the person's own machine, with no sandbox.",
            ...folders.map((folder) => `@${folder.name} is ${pathOnHost(pins, folder)}.`),
          ];
    return [...what, ...reach].filter(Boolean).join(" ");
  };
}
