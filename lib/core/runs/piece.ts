import type { Ctx, Tx } from "@/lib/platform/ctx";
import type { Lease } from "@/lib/platform/jobs/job";
import type { Actor } from "@/lib/platform/operation";
import { type Leaving, turn } from "./lifecycle";
import type { ActiveRun, RunKind } from "./run";
import { decideReconnect, type Tally } from "./tally";
import type { Tool } from "./tool";
import { type Body, type Entry, entryOf, stored } from "./transcript";

/** A copy of what is committed, so that a step need not read it back. Fields are replaced, never changed in place. */
export type Memory = {
  run: ActiveRun;
  entries: Entry[];
  compacted: number;
  loaded: string[];
  /** The user's own tools among those, as they were when its last model call was planned. */
  own?: Tool[];
  tally: Tally;
  steps: number;
  /** Characters of a tool's output that the model has room for. */
  room: number;
  /** The provider or the limit that it waits for. */
  blockedOn: string | null;
  /** This piece has ended the run or made it wait. */
  left: boolean;
  /** At its last commit, its user was disabled, or it is background work and its agent's was paused. */
  paused: boolean;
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
/** A foreign key, and a unique one. */
const BROKEN_KEYS = ["P2003", "P2002"];

function halted(): Error {
  return Object.assign(new Error("the run was stopped"), { name: HALTED });
}

export function isHalted(error: unknown): boolean {
  return error instanceof Error && error.name === HALTED;
}

/** Commits under the fence, unless the run was stopped. A body that rolls back leaves the memory as it was. */
export async function commit<T>(piece: Piece, body: (tx: Tx) => Promise<T>): Promise<T> {
  const before = piece.memory;
  try {
    return await piece.lease.commit(async (tx) => {
      piece.memory = { ...before, blockedOn: null };
      const result = await body(tx);
      const { run, tally, blockedOn, left } = piece.memory;
      // Saving and looking for a stop or a pause are one statement, since every step pays for it.
      const [saved] = await tx.db.$queryRaw<{ paused: boolean; hookPoints: string[] | null }[]>`
        UPDATE "Run" SET "workedMs" = ${Math.round(piece.workedMs())}, "tally" = ${JSON.stringify(tally)}::jsonb,
          "tainted" = ${run.tainted}, "blockedOn" = ${blockedOn}, "draft" = NULL
        WHERE "id" = ${run.id} AND ("state" = 'running' OR ${left}::boolean)
        RETURNING (SELECT u."disabledAt" IS NOT NULL OR (a."backgroundPaused" AND NOT ${piece.kind.foreground}::boolean)
          FROM "Agent" a JOIN "User" u ON u."id" = a."userId"
          WHERE a."userId" = ${run.userId} AND a."id" = ${run.agentId}) AS "paused",
          (SELECT "hookPoints" FROM "User" WHERE "id" = ${run.userId}) AS "hookPoints"`;
      if (!saved) throw halted();
      piece.memory.paused = saved.paused;
      if (saved.hookPoints?.[0]) piece.user = { ...piece.user, hookPoints: saved.hookPoints };
      tx.live.changed(tx, piece.user.id);
      return result;
    });
  } catch (error) {
    piece.memory = before;
    // A stopped run's thread may since have been deleted or compacted, so the body can fail before the stop is seen.
    const gone =
      BROKEN_KEYS.includes((error as { code?: string }).code ?? "") &&
      (await piece.ctx.db.run.count({ where: { id: before.run.id, state: "running" } })) === 0;
    throw gone ? halted() : error;
  }
}

export function nextSeq({ memory }: Piece): number {
  return (memory.entries.at(-1)?.seq ?? 0) + 1;
}

export async function append(tx: Tx, piece: Piece, key: string, body: Body): Promise<void> {
  const { run, entries } = piece.memory;
  const row = { key, seq: nextSeq(piece), ...stored(body) };
  const data = { ...row, threadId: run.threadId, runId: run.id, createdAt: tx.clock.now() };
  await tx.db.entry.create({ data, select: { seq: true } });
  piece.memory.entries = [...entries, entryOf(row, row.seq)];
}

/** The columns that place a new step in its run. */
export function newStep(tx: Tx, piece: Piece): { userId: string; runId: string; seq: number; createdAt: Date } {
  return { userId: piece.user.id, runId: piece.memory.run.id, seq: ++piece.memory.steps, createdAt: tx.clock.now() };
}

export async function leave(tx: Tx, piece: Piece, turning: Leaving): Promise<null> {
  if ((await tx.db.run.count({ where: { id: piece.memory.run.id, state: "running" } })) === 0) throw halted();
  piece.memory.left = true;
  await turn(tx, piece.user, piece.memory.run, turning);
  return null;
}

/** The tally with which an unattended run waits out a connection error. Null if the error counts. */
export function patience({ ctx: { clock }, memory }: Piece): Tally | null {
  return memory.run.pins.unattended ? decideReconnect(memory.tally, clock.now().getTime(), clock.sinceWakeMs()) : null;
}

/** Commits that tally. The loop then comes back at its time. */
export function waitOut(piece: Piece, tally: Tally): Promise<Next> {
  return commit<Next>(piece, async () => {
    piece.memory.tally = tally;
    return "go";
  });
}
