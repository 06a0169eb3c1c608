import type { Ctx, Tx } from "@/lib/platform/ctx";
import { inside, workspaceOf } from "@/lib/platform/files/paths";
import type { Lease } from "@/lib/platform/jobs/job";
import type { Actor } from "@/lib/platform/operation";
import { turn } from "./lifecycle";
import type { ActiveRun, RunKind, Turning } from "./run";
import type { Tally } from "./tally";
import { type Body, type Entry, entryOf, stored } from "./transcript";

/** A copy of what is committed, so that a step need not read it back. Fields are replaced, never changed in place. */
export type Memory = {
  run: ActiveRun;
  entries: Entry[];
  compacted: number;
  loaded: string[];
  tally: Tally;
  steps: number;
  /** Characters of a tool's output that the model has room for. */
  room: number;
};

/** What to do after a step: go on, come back at a time, or sleep until woken. */
export type Next = "go" | Date | null;

/** One stretch of a run under one lease. */
export type Piece = {
  ctx: Ctx;
  lease: Lease;
  user: Actor;
  kind: RunKind;
  tokensPerDollar: number;
  memory: Memory;
  /** Aborts on stop, on shutdown and at the time limit. */
  signal: AbortSignal;
  workedMs(): number;
};

const HALTED = "RunHalted";

export function isHalted(error: unknown): boolean {
  return error instanceof Error && error.name === HALTED;
}

/** Commits under the fence, unless the run was stopped. A body that rolls back leaves the memory as it was. */
export async function commit<T>(piece: Piece, body: (tx: Tx) => Promise<T>): Promise<T> {
  const before = piece.memory;
  try {
    return await piece.lease.commit(async (tx) => {
      piece.memory = { ...before };
      const where = { id: before.run.id };
      const data = { workedMs: Math.round(piece.workedMs()), draft: null, blockedOn: null };
      const { count } = await tx.db.run.updateMany({ where: { ...where, state: "running" }, data });
      if (count === 0) throw Object.assign(new Error("the run was stopped"), { name: HALTED });
      const result = await body(tx);
      const { tally, run } = piece.memory;
      if (tally !== before.tally || run !== before.run) {
        await tx.db.run.updateMany({ where, data: { tally, tainted: run.tainted } });
      }
      tx.live.changed(tx, piece.user.id);
      return result;
    });
  } catch (error) {
    piece.memory = before;
    throw error;
  }
}

export function nextSeq({ memory }: Piece): number {
  return (memory.entries.at(-1)?.seq ?? 0) + 1;
}

export async function append(tx: Tx, piece: Piece, key: string, body: Body): Promise<void> {
  const { run, entries } = piece.memory;
  const row = { key, seq: nextSeq(piece), ...stored(body) };
  await tx.db.entry.createMany({ data: { ...row, threadId: run.threadId, runId: run.id, createdAt: tx.clock.now() } });
  piece.memory.entries = [...entries, entryOf(row, row.seq)];
}

/** The columns that place a new step in its run. */
export function newStep(tx: Tx, piece: Piece): { userId: string; runId: string; seq: number; createdAt: Date } {
  return { userId: piece.user.id, runId: piece.memory.run.id, seq: ++piece.memory.steps, createdAt: tx.clock.now() };
}

export async function leave(tx: Tx, piece: Piece, turning: Turning): Promise<null> {
  await turn(tx, piece.user, piece.memory.run, turning);
  return null;
}

/** The run's folder, as a path of the storage port. */
export function folderOf({ userId, agentId, pins }: ActiveRun): string {
  const workspace = workspaceOf(userId, agentId);
  return pins.folder ? inside(workspace, pins.folder) : workspace;
}
