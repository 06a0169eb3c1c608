import { say } from "@/lib/core/conversations/messages";
import type { Scope, Tx } from "@/lib/platform/ctx";
import type { Thread } from "@/lib/platform/db/generated/client";
import { newId } from "@/lib/platform/ids";
import type { Actor } from "@/lib/platform/operation";
import { compactionPlan, recordLocal, summaryOf } from "./compaction";
import type { ProvidedModel } from "./model";
import { leave, type Piece } from "./piece";
import type { Plan } from "./plan";
import { revisedBy } from "./revision";
import type { ActiveRun } from "./run";
import { TEXTS } from "./texts";
import { type Entry, stored, visible } from "./transcript";
import { headByHand, headOf, sizeByHand, tokensOf } from "./window";

// Compacting because the person asked. A model's summary is a run of its own, and code's is one commit.

/**
 * The entries as the next turn would revise them. What the person has had forgotten must not reach a summary, where
 * other words would hide it.
 */
export async function asRevised(scope: Scope, user: Actor, run: ActiveRun, entries: Entry[]): Promise<Entry[]> {
  let revised = entries;
  for (const [index, hook] of scope.seams.hooks.entries()) {
    const revision = (await hook.context?.(scope, user, run, { input: "", earlier: [] }))?.revision;
    if (revision) revised = revisedBy(revision, revised, `context:${index}:`);
  }
  return revised;
}

/** The run's one call. Code's summary is no stand-in here: the person chose the other, and history can wait. */
export async function planByHand(
  tx: Tx,
  piece: Piece,
  model: ProvidedModel,
  { shown, room }: { shown: Entry[]; room: number },
): Promise<Plan> {
  const { user, kind } = piece;
  const { run, tally } = piece.memory;
  const revised = await asRevised(tx, user, run, shown);
  const usual = headByHand(revised);
  // A revision may have left less than there was when the person asked.
  const head = usual.length > 0 ? usual : headOf(revised, 0);
  const { settle, makeDo: _, ...plan } = compactionPlan(piece, model, head, room, sizeByHand(head, room));
  return {
    ...plan,
    async settle(tx, id, reply, files) {
      if (!reply.text.trim()) return leave(tx, piece, { outcome: "failed", fault: { code: "no_reply" } });
      if (head.length > 0) await settle(tx, id, reply, files);
      const after = tokensOf(visible(piece.memory.entries, piece.memory.compacted, kind.keepsFirstInput));
      const text = TEXTS[user.locale].compacted.summary({ before: tokensOf(shown), after });
      const to = { id: run.pins.conversationId, userId: user.id };
      if (tally.compacting === "aloud") await say(tx, to, `run:${run.id}`, { class: "reply", text });
      return leave(tx, piece, { outcome: "done" });
    },
  };
}

/**
 * Puts code's summary in place of `head`, recorded as a run that is over. The caller holds the thread's job, and has
 * seen that no run is open. Null if it would save nothing.
 */
export async function compactLocally(
  tx: Tx,
  { id: threadId, userId, agentId, kind }: Thread,
  { head, room, seq }: { head: Entry[]; room: number; seq: number },
): Promise<{ runId: string; saved: number } | null> {
  const { body, compacted } = summaryOf(head, sizeByHand(head, room));
  const row = stored(body);
  const saved = tokensOf(head) - row.tokens;
  if (saved <= 0) return null;
  const runId = newId();
  const now = tx.clock.now();
  const ending = { state: "ended", cause: "person", outcome: "done", createdAt: now, endedAt: now };
  await tx.db.run.create({ data: { id: runId, userId, agentId, threadId, kind, ...ending } });
  const key = await recordLocal(tx, { userId, runId, seq: 1, createdAt: now });
  await tx.db.entry.create({ data: { threadId, key, seq, runId, createdAt: now, ...row } });
  await tx.db.thread.updateMany({ where: { id: threadId }, data: { compacted } });
  return { runId, saved };
}
