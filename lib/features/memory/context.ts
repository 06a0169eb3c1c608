import { z } from "zod";
import { note } from "@/lib/core/runs/markup";
import type { ActiveRun, Hook } from "@/lib/core/runs/run";
import type { Body } from "@/lib/core/runs/transcript";
import { CHAT } from "@/lib/features/tasks/chat-tools";
import { TASK } from "@/lib/features/tasks/tasks";
import type { Scope } from "@/lib/platform/ctx";
import type { Actor } from "@/lib/platform/operation";
import { choose, type Line, linesOf } from "./choose";
import { clearedInChat, clearedInTask, ERASED } from "./forgetting";
import { PROFILE_KEY, profileIn } from "./profile";
import { CHAT_HEADING, HEADING, mannerLines, OUT_OF_DATE, profileLines, THERE_ARE_MORE } from "./prompts";

const Stored = z.object({
  profile: z.unknown(),
  memories: z.array(z.tuple([z.string(), z.int(), z.string(), z.string().nullable(), z.string()])),
  traces: z.array(z.object({ serial: z.int(), fingerprints: z.array(z.string()), messageIds: z.array(z.string()) })),
});

type Knowledge = Omit<z.infer<typeof Stored>, "memories"> & { lines: Line[] };

/** One statement, since every turn waits for it. The traces are those that the thread has not been cleared of. */
export async function knowledgeOf(
  { db }: Scope,
  user: Actor,
  { agentId, threadId }: Pick<ActiveRun, "agentId" | "threadId">,
  projectId: string | null = null,
): Promise<Knowledge> {
  const [row] = await db.$queryRaw<{ stored: string }[]>`
    SELECT json_build_object(
      'profile', (SELECT "value" FROM "Setting" WHERE "userId" = ${user.id} AND "key" = ${PROFILE_KEY}),
      'memories', ARRAY(SELECT json_build_array("id", "number", "text", "rivalId", to_char("updatedAt" AT TIME ZONE 'UTC', 'YYYY-MM'))
        FROM "Memory" WHERE "userId" = ${user.id} AND ("agentId" IS NULL OR "agentId" = ${agentId})
          AND ("projectId" IS NULL OR "projectId" = ${projectId}::text)
        ORDER BY "updatedAt" DESC, "number" DESC),
      'traces', ARRAY(SELECT f FROM "Forgetting" f WHERE "userId" = ${user.id} AND ("agentId" IS NULL OR "agentId" = ${agentId})
        AND "serial" > (SELECT "revised" FROM "Thread" WHERE "id" = ${threadId}) ORDER BY "serial"))::text AS "stored"`;
  const { memories, ...rest } = Stored.parse(JSON.parse(row?.stored ?? "{}"));
  const known = memories.map(([id, number, text, rivalId, month]) => ({ id, number, text, rivalId, month }));
  return { ...rest, lines: linesOf(known) };
}

const linesIn = (text: string): string[] => text.split("\n").slice(1, -1);

const FIXED = new Set([HEADING, CHAT_HEADING, THERE_ARE_MORE, OUT_OF_DATE]);

/** An earlier note with only the lines that still hold. */
function upToDate(body: Body, holding: Set<string>): Body {
  const lines = linesIn(body.text);
  const kept = lines.filter((line) => FIXED.has(line) || holding.has(line));
  if (kept.length === lines.length) return body;
  return { ...body, text: note(kept.some((line) => holding.has(line)) ? kept.join("\n") : OUT_OF_DATE) };
}

/** A line in which `recall` or a memory tool quoted a memory. */
const QUOTED = /^(?:- \[memory |Kept as |Now |Nothing changed\. |Not kept yet: it may conflict with )(M\d+)[;:].*$/gm;

/** A result without the memories that are out of reach by now, as a project's are once a conversation has left it. */
function withinReach(body: Body, labels: Set<string>): Body {
  if (body.role !== "tool") return body;
  const text = body.text.replace(QUOTED, (line, label: string) => (labels.has(label) ? line : ERASED));
  return text === body.text ? body : { ...body, text };
}

/**
 * Gives a run the profile and the memories that its thread lacks. Lines that no longer hold are taken out of earlier
 * notes, and what has been forgotten out of the rest.
 */
export const memoryContext: Hook = {
  async context(scope, user, run, { input, earlier }) {
    if (run.pins.group) return null;
    const { profile, lines, traces } = await knowledgeOf(scope, user, run, run.pins.project);
    const inChat = run.kind === CHAT;
    const about = profile ? (inChat ? profileLines : mannerLines)(profileIn(profile)) : [];
    if (about.length + lines.length + traces.length + earlier.length === 0) return null;

    const shown = new Set(earlier.flatMap(linesIn));
    const chosen = choose(lines, shown, input).map(({ line }) => line);
    const added = [...about.filter((line) => !shown.has(line)), ...chosen];
    const more = inChat && lines.some(({ line }) => !shown.has(line) && !chosen.includes(line));
    const holding = new Set([...about, ...lines.map(({ line }) => line)]);
    const labels = new Set(lines.map(({ label }) => label));
    const cleared = traces.length === 0 ? null : inChat ? clearedInChat : run.kind === TASK ? clearedInTask : null;
    return {
      text:
        added.length > 0
          ? [inChat ? CHAT_HEADING : HEADING, ...added, ...(more ? [THERE_ARE_MORE] : [])].join("\n")
          : "",
      fleeting: true,
      revision: {
        bodyOf: (entry, { own, messageId }) =>
          own ? upToDate(entry.body, holding) : withinReach(cleared?.(entry, traces, messageId) ?? entry.body, labels),
        serial: cleared ? traces.at(-1)?.serial : undefined,
      },
    };
  },
};
