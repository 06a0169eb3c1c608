import { z } from "zod";
import type { Scope } from "@/lib/platform/ctx";
import type { Memory as MemoryRow, Prisma } from "@/lib/platform/db/generated/client";
import { Refusal } from "@/lib/platform/errors";

export const TEXT_LENGTH = 500;

const Origin = z.enum(["chat", "automatic", "person"]);

/** One wording of a memory, with where it came from. `words` and `messageId` are absent from what a person wrote on a page. */
export type Wording = { text: string; origin: z.infer<typeof Origin>; words: string; messageId: string | null };
export type Version = Wording & { version: number; createdAt: Date };

const History: z.ZodType<Version[]> = z.array(
  z.object({
    version: z.int(),
    text: z.string(),
    origin: Origin,
    words: z.string(),
    messageId: z.string().nullable(),
    createdAt: z.coerce.date(),
  }),
);

/** Who acts on memories: the person, who reaches all of theirs, or one of their agents, perhaps in a project. */
export type Reach = { userId: string; agentId?: string; projectId?: string | null };

/** Where a memory is kept. */
export type Place = { userId: string; agentId: string | null; projectId?: string | null };

export const labelOf = ({ number }: Pick<MemoryRow, "number">): string => `M${number}`;

/** The forgettings that hold in a place. They hold no words, so a project's count for its whole agent. */
export function within({ userId, agentId }: Place): { userId: string; OR: { agentId: string | null }[] } {
  return { userId, OR: [{ agentId: null }, { agentId }] };
}

/** The memories that hold in a place: its own and those of every wider one. */
export function knownIn({ userId, agentId, projectId = null }: Place): Prisma.MemoryWhereInput {
  return { userId, OR: [{ agentId: null }, { agentId, projectId: null }, { agentId, projectId }] };
}

export function reachedBy({ userId, agentId, projectId }: Reach): Prisma.MemoryWhereInput {
  return agentId === undefined ? { userId } : knownIn({ userId, agentId, projectId });
}

/** Those that a new memory can contradict. A project's stands beside a wider one, or settling them would carry it out. */
export function peersIn({ projectId = null }: Place, known: MemoryRow[]): MemoryRow[] {
  return known.filter((memory) => memory.projectId === projectId);
}

/** Newest first, beginning with what it says now. */
export function versionsOf(row: MemoryRow): [Version, ...Version[]] {
  const { version, text, words, messageId, updatedAt: createdAt } = row;
  return [
    { version, text, origin: Origin.parse(row.origin), words, messageId, createdAt },
    ...History.parse(row.history),
  ];
}

/** By its id, or by a label such as M7. */
export async function requireMemory(scope: Scope, reach: Reach, name: string): Promise<MemoryRow> {
  const number = /^m?(\d{1,9})$/i.exec(name.normalize("NFKC").trim())?.[1];
  const row = await scope.db.memory.findFirst({
    where: { ...reachedBy(reach), ...(number ? { number: Number(number) } : { id: name }) },
  });
  if (row) return row;
  const label = number ? ` M${number}` : "";
  throw new Refusal(
    "not_found",
    `There is no ${label ? "memory" : "such memory"}${label}.`,
    `没有找到这条记忆${label}。`,
  );
}
