import { z } from "zod";
import { idsMatching } from "@/lib/features/search/matching";
import { QUERY_LENGTH } from "@/lib/features/search/query";
import type { Scope } from "@/lib/platform/ctx";
import type { Memory as MemoryRow } from "@/lib/platform/db/generated/client";
import { ById, NoInput, Paging, type Procedure, procedure } from "@/lib/platform/operation";
import { rivalsOf } from "./changes";
import { labelOf, reachedBy, requireMemory, type Version, versionsOf } from "./memory";
import { memorySource } from "./search";

export const SCOPES = ["user", "agent", "project"] as const;
export type MemoryScope = (typeof SCOPES)[number];

export type Memory = Omit<Version, "createdAt"> & {
  id: string;
  label: string;
  scope: MemoryScope;
  agentId: string | null;
  projectId: string | null;
  /** The id of an older memory that it may contradict. */
  conflictsWith: string | null;
  createdAt: Date;
  updatedAt: Date;
};

export type Conflict = { old: Memory; new: Memory };

/** `history` is newest first, and begins with what it says now. `channel` is where its source was said. */
export type MemoryDetails = Memory & { history: (Version & { channel: string | null })[]; conflicts: Conflict[] };

export function memoryOf(row: MemoryRow): Memory {
  const { id, agentId, projectId, rivalId: conflictsWith, createdAt, updatedAt } = row;
  const scope = projectId ? "project" : agentId === null ? "user" : "agent";
  return {
    id,
    label: labelOf(row),
    scope,
    agentId,
    projectId,
    ...versionsOf(row)[0],
    conflictsWith,
    createdAt,
    updatedAt,
  };
}

async function detailsOf(scope: Scope, row: MemoryRow): Promise<MemoryDetails> {
  const { userId } = row;
  const versions = versionsOf(row);
  const messages = await scope.db.message.findMany({
    where: { userId, id: { in: versions.flatMap(({ messageId }) => messageId ?? []) } },
    select: { id: true, conversation: { select: { channel: { select: { kind: true } } } } },
  });
  const history = versions.map((version) => ({
    ...version,
    channel: messages.find(({ id }) => id === version.messageId)?.conversation.channel.kind ?? null,
  }));
  const memory = memoryOf(row);
  const conflicts = (await rivalsOf(scope, { userId }, row))
    .map(memoryOf)
    .map((other) => (other.id === row.rivalId ? { old: other, new: memory } : { old: memory, new: other }));
  return { ...memory, history, conflicts };
}

const Filter = Paging.extend({
  q: z.string().trim().max(QUERY_LENGTH).optional(),
  scope: z.enum(SCOPES).optional(),
  /** What that agent knows outside any project: its own, and those of the user's scope. */
  agentId: z.string().max(100).optional(),
  /** Only that project's own. */
  projectId: z.string().max(100).optional(),
  conflicting: z.union([z.boolean(), z.stringbool()]).optional(),
});

export const listMemories: Procedure<z.infer<typeof Filter>, Memory[]> = procedure(
  Filter,
  async (ctx, user, { q, scope, agentId, projectId, conflicting, limit, offset }) => {
    const filled = (wanted: boolean): { not: null } | null => (wanted ? { not: null } : null);
    const rows = await ctx.db.memory.findMany({
      where: {
        ...reachedBy({ userId: user.id, agentId, projectId }),
        ...(q && { id: { in: await idsMatching(ctx, memorySource, user.id, q) } }),
        ...(scope && { agentId: filled(scope !== "user"), projectId: filled(scope === "project") }),
        ...(projectId && { AND: { projectId } }),
        ...(conflicting !== undefined && { rivalId: filled(conflicting) }),
      },
      orderBy: { number: "desc" },
      take: limit,
      skip: offset,
    });
    return rows.map(memoryOf);
  },
);

export const listConflicts: Procedure<Paging, Conflict[]> = procedure(Paging, async (ctx, user, paging) => {
  const newer = await listMemories.run(ctx, user, { ...paging, conflicting: true });
  const ids = newer.flatMap(({ conflictsWith }) => conflictsWith ?? []);
  const older = (await ctx.db.memory.findMany({ where: { userId: user.id, id: { in: ids } } })).map(memoryOf);
  return newer.flatMap((each) =>
    older.filter(({ id }) => id === each.conflictsWith).map((old) => ({ old, new: each })),
  );
});

export const getMemory: Procedure<ById, MemoryDetails> = procedure(ById, async (ctx, user, { id }) =>
  detailsOf(ctx, await requireMemory(ctx, { userId: user.id }, id)),
);

export const countMemories: Procedure<object, { all: number; conflicting: number }> = procedure(
  NoInput,
  async (ctx, user) => {
    const { _count } = await ctx.db.memory.aggregate({
      where: { userId: user.id },
      _count: { id: true, rivalId: true },
    });
    return { all: _count.id, conflicting: _count.rivalId };
  },
);
