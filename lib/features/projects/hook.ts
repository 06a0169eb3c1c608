import { z } from "zod";
import { inert } from "@/lib/core/runs/markup";
import { PROJECT_FILES } from "@/lib/core/runs/project";
import type { Hook, Pins } from "@/lib/core/runs/run";
import { INSTRUCTIONS_KEY } from "./instructions";
import { merged, StoredOptions, withOptions } from "./options";

const Found = z.object({
  options: StoredOptions,
  general: z.string().nullable(),
  project: z.object({ id: z.string(), name: z.string(), instructions: z.string(), options: StoredOptions }).nullable(),
});

/** It follows the agent's own instructions, which end every kind's prompt. */
function promptOf({ system, group }: Pins, { general, project }: z.infer<typeof Found>): string {
  const parts = [
    system,
    general &&
      !group &&
      `The person's instructions for all their agents. Any that are for you alone win where they differ:\n${general}`,
    project &&
      `This is part of their project "${inert(project.name)}".${group ? "" : ` Its files are in @${PROJECT_FILES}/. Where they may bear on the request, look there first, with file_list or file_search and that path.`}`,
    project?.instructions &&
      `The project's instructions, which win where their others differ:\n${project.instructions}`,
  ];
  return parts.filter(Boolean).join("\n\n");
}

/**
 * Merges the user's, the project's and the conversation's settings into a new run, in one statement. A project's
 * permissions are not here: core reads them with every call.
 */
export const projectHook: Hook = {
  async pin({ db }, user, run, pins) {
    const [row] = await db.$queryRaw<unknown[]>`
      SELECT c."options", to_json(p) AS "project",
        (SELECT "value" #>> '{}' FROM "Setting" WHERE "userId" = ${user.id} AND "key" = ${INSTRUCTIONS_KEY}) AS "general"
      FROM "Conversation" c
        LEFT JOIN "Project" p ON p."userId" = c."userId" AND p."id" = COALESCE(${pins.project ?? null}::text, c."projectId")
      WHERE c."id" = ${pins.conversationId} AND c."userId" = ${user.id}`;
    if (!row) return pins;
    const found = Found.parse(row);
    const { project } = found;
    // A conversation's options are for its own turns. Tasks and checks have chosen their models already.
    const isTurn = run.subject === pins.conversationId;
    const options = merged(...(project ? [project.options] : []), ...(isTurn ? [found.options] : []));
    const guides = [...new Set([...(pins.guides ?? []), ...options.skills])];
    return {
      ...pins,
      system: promptOf(pins, found),
      models: isTurn ? withOptions(pins.models, options) : pins.models,
      project: project?.id,
      ...(guides.length > 0 && { guides }),
      ...(project && { loads: [...(pins.loads ?? []), "file_list", "file_search"] }),
    };
  },
};
