import type { Tx } from "@/lib/platform/ctx";
import { note } from "./markup";
import { append, nextSeq, type Piece } from "./piece";
import { entryOf } from "./transcript";

async function addContext(tx: Tx, piece: Piece): Promise<void> {
  const facts: string[] = [];
  for (const hook of tx.seams.hooks) {
    const fact = await hook.context?.(tx, piece.user, piece.memory.run);
    if (fact) facts.push(fact);
  }
  if (facts.length > 0)
    await append(tx, piece, `context:${nextSeq(piece)}`, { role: "user", text: note(facts.join("\n")) });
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
    await tx.db.entry.updateMany({ where: { threadId, key: row.key }, data: { seq, runId } });
    piece.memory.entries = [...piece.memory.entries, { key: row.key, seq, tokens: row.tokens, body }];
  }
}
