import type { World } from "../world";

type Row = {
  id: string;
  conversationId: string;
  seq: number;
  class: string;
  key: string;
  text: string;
  threadId: string | null;
  needId: string | null;
  screening: string | null;
  copy: boolean;
  /** Its conversation had been deleted, so nobody saw it there. */
  closed: boolean;
};

/** A message as it was first stored, with its latest `screening`. No hook held it from `freeAt`, and `lastAt` it was last there. */
export type Line = Row & { step: number; freeAt: number; lastAt: number; gone: boolean };

/** Remembers messages, threads and expired needs as they appear, since deleting a conversation takes the evidence along. */
export function createLedger(world: World) {
  const { db } = world;
  const lines = new Map<number, Line>();
  const threads = new Map<string, { kind: string; subject: string }>();
  const expired = new Set<string | null>();

  return {
    threads,
    expired,
    /** Oldest first, without the copies that branches show. */
    lines: () => [...lines.values()].filter(({ copy }) => !copy),
    async update() {
      const rows = await db.$queryRaw<Row[]>`
        SELECT m."id", m."conversationId", m."seq"::int, m."class", m."key", left(m."text", 200) AS "text", m."threadId",
          m."needId", m."screening", m."copyOf" IS NOT NULL AS "copy", c."closed"
        FROM "Message" m JOIN "Conversation" c ON c."id" = m."conversationId" ORDER BY m."seq"`;
      for (const line of lines.values()) line.gone = true;
      for (const row of rows) {
        const line = lines.get(row.seq) ?? { ...row, step: world.step, freeAt: world.step };
        if (line.screening === "waiting") line.freeAt = world.step;
        lines.set(row.seq, Object.assign(line, { screening: row.screening, lastAt: world.step, gone: false }));
      }
      const others = await db.$queryRaw<{ id: string; kind: string | null; subject: string }[]>`
        SELECT "id", "kind", "subject" FROM "Thread" UNION ALL SELECT "id", NULL, '' FROM "Need" WHERE "state" = 'expired'`;
      for (const { id, kind, subject } of others) {
        if (kind) threads.set(id, { kind, subject });
        else expired.add(id);
      }
    },
  };
}
