import type { Tx } from "@/lib/platform/ctx";
import { note } from "./markup";
import { append, nextSeq, type Piece } from "./piece";
import { entryOf } from "./transcript";

/** Each hook's facts enter only when they have changed, since the thread pays for every copy. */
async function addContext(tx: Tx, piece: Piece): Promise<void> {
  for (const [index, hook] of tx.seams.hooks.entries()) {
    const facts = await hook.context?.(tx, piece.user, piece.memory.run);
    if (!facts) continue;
    const { entries, compacted } = piece.memory;
    const prefix = `context:${index}:`;
    const last = entries.findLast(({ key, seq }) => seq > compacted && key.startsWith(prefix));
    const text = note(facts.text);
    if (last?.body.text !== text)
      await append(tx, piece, `${prefix}${nextSeq(piece)}`, { role: "user", ...facts, text });
  }
}

/** Moves unread inputs into the transcript. Called only when every tool call has its result. */
export async function intake(tx: Tx, piece: Piece): Promise<void> {
  const { id: runId, threadId } = piece.memory.run;
  const unread = await tx.db.entry.findMany({ where: { threadId, seq: null }, orderBy: { arrival: "asc" } });
  let heard = false;
  for (const row of unread) {
    const { body } = entryOf(row, 0);
    if (!heard && body.role === "user" && body.person) {
      heard = true;
      await addContext(tx, piece);
      if (piece.memory.tally.stale > 0) piece.memory.tally = { ...piece.memory.tally, stale: 0 };
    }
    const seq = nextSeq(piece);
    await tx.db.$executeRaw`
      UPDATE "Entry" SET "seq" = ${seq}, "runId" = ${runId} WHERE "threadId" = ${threadId} AND "key" = ${row.key}`;
    piece.memory.entries = [...piece.memory.entries, { key: row.key, seq, tokens: row.tokens, body }];
  }
}
