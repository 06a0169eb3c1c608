import { z } from "zod";
import { requireAgent } from "@/lib/core/agents/agents";
import { holdProject } from "@/lib/features/projects/project";
import type { Tx } from "@/lib/platform/ctx";
import { Refusal } from "@/lib/platform/errors";
import { ById, type Command, command, sizedText } from "@/lib/platform/operation";
import { oneLine } from "@/lib/platform/text";
import { correct, discard, forget, holdMemory, holdPlace, move, remember } from "./changes";
import { isSame, rivalOf } from "./likeness";
import { type Place, peersIn, requireMemory, TEXT_LENGTH, versionsOf, type Wording } from "./memory";
import { type Memory, type MemoryScope, memoryOf, SCOPES } from "./views";

export const MemoryText: z.ZodType<string> = sizedText(TEXT_LENGTH)
  .transform(oneLine)
  .pipe(z.string().min(1, "must not be empty"));

type Scoped = { scope?: MemoryScope; agentId?: string | null; projectId?: string | null };

const Id = z.string().min(1).max(100).nullish();
const scoped = { scope: z.enum(SCOPES).optional(), agentId: Id, projectId: Id };

/** Where a memory is to be kept, or undefined if the input does not say. */
async function placeIn(tx: Tx, userId: string, { scope, agentId, projectId }: Scoped): Promise<Place | undefined> {
  if (scope && (scope === "project") !== Boolean(projectId)) {
    throw new Refusal(
      "invalid_input",
      'projectId: give one with the scope "project", and with no other.',
      "范围是 project 时必须指定 projectId，其他范围则不能指定。",
    );
  }
  if (projectId) return { userId, projectId, agentId: (await holdProject(tx, userId, projectId)).agentId };
  if (scope && (scope === "agent") !== Boolean(agentId)) {
    throw new Refusal(
      "invalid_input",
      'agentId: give one with the scope "agent", and none with "user".',
      "范围是 agent 时必须指定 agentId，是 user 时则不能指定。",
    );
  }
  if (agentId) await requireAgent(tx, userId, agentId);
  return scope || agentId !== undefined ? { userId, agentId: agentId ?? null } : undefined;
}

const written = (text: string): Wording => ({ text, origin: "person", words: "", messageId: null });

/** One that is already there is given back. One that may contradict another is kept beside it, and says so. */
export const createMemory: Command<Scoped & { text: string }, Memory> = command(
  z.strictObject({ text: MemoryText, ...scoped }),
  async (tx, user, { text, ...input }) => {
    const place = (await placeIn(tx, user.id, input)) ?? { userId: user.id, agentId: null };
    const { known } = await holdPlace(tx, place);
    const same = known.find((memory) => isSame(memory.text, text));
    return memoryOf(same ?? (await remember(tx, place, written(text), rivalOf(text, peersIn(place, known)))));
  },
);

/** With `version`, it is refused if the memory has changed since. */
export const updateMemory: Command<Scoped & ById & { text?: string; version?: number }, Memory> = command(
  z.strictObject({ id: z.string().max(100), text: MemoryText.optional(), version: z.int().optional(), ...scoped }),
  async (tx, user, { id, text, version, ...input }) => {
    const reach = { userId: user.id };
    let row = await holdMemory(tx, reach, id);
    if (version !== undefined && version !== row.version) {
      throw new Refusal(
        "conflict",
        `version: this memory has been changed since, and now says: ${row.text}`,
        `这条记忆刚被改过，现在是：${row.text}`,
      );
    }
    // Its agent alone, sent back as it was, must not take it out of its project.
    const stays = !input.scope && input.projectId === undefined && input.agentId === row.agentId;
    const place = stays ? undefined : await placeIn(tx, user.id, input);
    if (text !== undefined && text !== row.text) row = await correct(tx, reach, row, written(text));
    return memoryOf(place ? await move(tx, row, place.agentId, place.projectId) : row);
  },
);

export const forgetMemory: Command<ById, ById> = command(ById, async (tx, user, { id }) => {
  const row = await holdMemory(tx, { userId: user.id }, id);
  await forget(tx, row);
  return { id: row.id };
});

const KEEPS = ["new", "old", "both"] as const;
export type Keep = (typeof KEEPS)[number];

/** Of the newer of two memories that may conflict. Gives the one that stays; the new words become the old memory's next version. */
export const settleMemory: Command<ById & { keep: Keep }, Memory> = command(
  z.strictObject({ id: z.string().max(100), keep: z.enum(KEEPS) }),
  async (tx, user, { id, keep }) => {
    const reach = { userId: user.id };
    const row = await holdMemory(tx, reach, id);
    if (!row.rivalId)
      throw new Refusal("conflict", "This memory has no conflict to settle.", "这条记忆没有待处理的冲突。");
    if (keep === "both") return memoryOf(await tx.db.memory.update({ where: { id: row.id }, data: { rivalId: null } }));
    const old = await requireMemory(tx, reach, row.rivalId);
    await discard(tx, row);
    return memoryOf(keep === "old" ? old : await correct(tx, reach, old, versionsOf(row)[0]));
  },
);
