import { accountOf } from "@/lib/core/accounts/settings";
import { actorOf, lockUser } from "@/lib/core/accounts/users";
import { requireAgent } from "@/lib/core/agents/agents";
import { narrower } from "@/lib/core/agents/level";
import { isGroup } from "@/lib/core/conversations/conversations";
import { every } from "@/lib/platform/clock";
import type { Ctx, Scope, Tx } from "@/lib/platform/ctx";
import type { Run, Thread } from "@/lib/platform/db/generated/client";
import type { Job, Lease } from "@/lib/platform/jobs/job";
import { wake } from "@/lib/platform/jobs/wake";
import type { Actor } from "@/lib/platform/operation";
import { shortAhead, stopShort } from "./hold";
import { journalJob } from "./journal";
import { hushUnread, interrupt } from "./lifecycle";
import { note } from "./markup";
import { abandonSteps } from "./meter";
import { modelStep } from "./model-step";
import { inheriting, permissionsNow } from "./permissions";
import { append, commit, isHalted, leave, type Memory, type Next, type Piece, patience, waitOut } from "./piece";
import { mayStart, queueJob } from "./queue";
import { clearStart, refereeOfStart, reviewResult } from "./refereeing";
import { type ActiveRun, kindOf, type Pins, type RunRef, StoredPins } from "./run";
import { Tally } from "./tally";
import { TEXTS } from "./texts";
import { RUN_JOBS, tell } from "./threads";
import { PREVIEW_LENGTH } from "./tool";
import { closeUnrunCalls, toolSteps } from "./tool-step";
import { type Briefings, briefingsFor, loadedAtStart, toolsFor } from "./toolbox";
import { loadEntries, openCalls } from "./transcript";
import { listsOf } from "./using";

const STOP_POLL_MS = 500;

function activeRun(row: Run, { subject }: Thread, pins: ActiveRun["pins"]): ActiveRun {
  const { id, userId, agentId, threadId, kind, tainted } = row;
  return { id, userId, agentId, threadId, kind, subject, tainted, pins };
}

function openRun(scope: Scope, threadId: string): Promise<Run | null> {
  return scope.db.run.findFirst({ where: { threadId, endedAt: null } });
}

/** After a crash the run gives up its slot and queues again, behind work that a person waits for. */
async function recover(tx: Tx, thread: Thread): Promise<void> {
  const where = { threadId: thread.id, state: "running" };
  const [run] = await tx.db.run.updateManyAndReturn({
    where,
    data: { state: "queued", cause: "recovery", draft: null },
  });
  if (!run) return;
  await abandonSteps(tx, run);
  const text = note("Errand restarted. Your last step may be incomplete: check it before you rely on it, then go on.");
  if (!Tally.parse(run.tally).compacting && (await tx.db.step.count({ where: { runId: run.id } })) > 0)
    await tell(tx, thread, `recovery:${run.id}:${run.workedMs}`, { text }, "quiet");
  await wake(tx, queueJob.name, run.userId);
}

/** Adds what every kind of run pins: what the hooks give it, the lists and folders that hold now, and its tools. */
export async function completed(
  tx: Tx,
  user: Actor,
  run: RunRef,
  own: Pins,
  briefings: Briefings,
): Promise<ActiveRun["pins"]> {
  const group = own.group ?? (await isGroup(tx, own.conversationId));
  let chosen: Pins = { ...own, group };
  for (const hook of tx.seams.hooks) if (hook.pin) chosen = await hook.pin(tx, user, run, chosen);
  const now = await permissionsNow(tx, { ...run, pins: chosen });
  const { lists, folders } = chosen.inherited ? inheriting(chosen.inherited, now) : now;
  const pins = {
    ...chosen,
    level: narrower(chosen.level, now.level),
    lists: [...lists, ...listsOf(chosen.using)],
    folders: group ? [] : folders,
  };
  return { ...pins, ...toolsFor(tx, run.kind, pins, briefings) };
}

/** Takes a queued run into a slot, pinning what it works with the first time. Null if it cannot run now. */
async function admit(
  tx: Tx,
  user: Actor,
  thread: Thread,
  briefings: Briefings,
): Promise<{ row: Run; run: ActiveRun } | null> {
  const row = await openRun(tx, thread.id);
  if (!row || row.state === "waiting") return null;
  if (row.state === "running") return { row, run: activeRun(row, thread, StoredPins.parse(row.pins)) };

  const kind = kindOf(tx, row);
  const ref = { ...row, subject: thread.subject };
  if (kind.admit || !kind.foreground) {
    await lockUser(tx, user.id);
    if (!(await mayStart(tx, kind, row))) return null;
  }
  const chosen = row.pins ? null : await kind.pin(tx, user, ref);
  if (!row.pins && !chosen)
    return interrupt(tx, user, thread.id, { outcome: "failed", fault: { code: "no_model" } }).then(() => null);

  const pins = StoredPins.parse(chosen ? await completed(tx, user, ref, chosen, briefings) : row.pins);
  await tx.db
    .$executeRaw`UPDATE "Run" SET "state" = 'running', "pins" = ${JSON.stringify(pins)}::jsonb WHERE "id" = ${row.id}`;
  tx.live.changed(tx, user.id);
  const run = activeRun(row, thread, pins);
  if (chosen) for (const hook of tx.seams.hooks) await hook.started?.(tx, run);
  return { row, run };
}

/** Aborts when the run is stopped, by this process or another, or when its time is up. */
function watch(ctx: Ctx, runId: string, remainingMs: number): { signal: AbortSignal; end(): void } {
  const controller = new AbortController();
  const stopTimer = ctx.clock.after(remainingMs, () => controller.abort());
  const stopPolling = every(ctx.clock, STOP_POLL_MS, async () => {
    // A failed poll changes nothing: the next one, or the step's commit, sees the stop.
    const running = await ctx.db.run.count({ where: { id: runId, state: "running" } }).catch(() => 1);
    if (running === 0) controller.abort();
  });
  const end = (): void => {
    stopTimer();
    stopPolling();
  };
  return { signal: controller.signal, end };
}

async function prepare(piece: Piece): Promise<Next> {
  const { ctx, user, signal, kind } = piece;
  const { agentId, pins } = piece.memory.run;
  // What it prepared before a long wait would be out of date.
  const short = !kind.foreground && (await shortAhead(ctx, user, agentId, pins.models.main));
  if (short) return commit(piece, (tx) => stopShort(tx, piece, short));
  const patient = patience(piece);
  const preparing = { ctx, user, run: piece.memory.run, signal, patient: patient !== null };
  const open = await kind.prepare?.(preparing).catch((error: unknown) => {
    if (!signal.aborted) throw error;
  });
  // After an abort, this commit finds the stop, or the loop finds the time limit.
  if (!open || open === "unreachable") return waitOut(piece, (open && patient) || piece.memory.tally);
  return commit(piece, async (tx) => {
    const opening = await open(tx);
    if ("outcome" in opening) return leave(tx, piece, opening);
    const { memory } = piece;
    memory.tally = { ...memory.tally, prepared: true, unreachable: 0 };
    memory.run = { ...memory.run, tainted: opening.untrusted };
    const { input, untrusted } = opening;
    if (input) await append(tx, piece, "opening", { role: "user", ...input, untrusted });
    return "go";
  });
}

/** Gives up the slot until background work is resumed or the user is enabled. A chat's turn would be stale by then, and ends. */
function park(piece: Piece): Promise<Next> {
  return commit(piece, async (tx) => {
    // A resume takes this lock too, so it either is seen here or sees the run queued.
    await lockUser(tx, piece.user.id);
    const { disabled, locale } = await actorOf(tx, piece.user.id);
    if (piece.kind.foreground) {
      if (!disabled) return "go";
      await hushUnread(tx, piece.memory.run.threadId);
      return leave(tx, piece, { outcome: "failed", fault: { code: "reported", detail: TEXTS[locale].disabled } });
    }
    const { backgroundPaused } = await requireAgent(tx, piece.user.id, piece.memory.run.agentId);
    return backgroundPaused || disabled ? leave(tx, piece, "queue") : "go";
  });
}

async function step(piece: Piece): Promise<Next> {
  const { run, tally, entries, paused } = piece.memory;
  if (paused) return park(piece);
  if (tally.retryAt > piece.ctx.clock.now().getTime()) return new Date(tally.retryAt);
  const referee = refereeOfStart(piece);
  if (referee) return clearStart(piece, referee);
  if (tally.unreviewed[0]) return reviewResult(piece, tally.unreviewed[0]);
  if (piece.kind.prepare && run.pins.prepare !== false && !tally.prepared) return prepare(piece);
  const calls = openCalls(entries);
  return calls.length > 0 ? toolSteps(piece, calls) : modelStep(piece);
}

async function loop(piece: Piece, fresh: boolean): Promise<Date | null> {
  if (fresh) await closeUnrunCalls(piece);
  let next: Next = "go";
  while (next === "go") {
    if (piece.lease.spent()) return piece.ctx.clock.now();
    if (piece.workedMs() >= piece.memory.run.pins.timeLimitMs) {
      return commit(piece, (tx) => leave(tx, piece, { outcome: "failed", fault: { code: "time_limit" } }));
    }
    next = await step(piece);
  }
  return next;
}

async function work(ctx: Ctx, threadId: string, lease: Lease): Promise<Date | null> {
  const thread = await ctx.db.thread.findUnique({ where: { id: threadId } });
  if (!thread) return null;
  const { user, settings } = await accountOf(ctx, thread.userId);
  if (lease.cuts > 0) await lease.commit((tx) => recover(tx, thread));
  const briefings = await briefingsFor(ctx, user, thread.kind);
  const admitted = await lease.commit((tx) => admit(tx, user, thread, briefings));
  if (!admitted) return null;

  const { row, run } = admitted;
  const kind = kindOf(ctx, run);
  const last = row.pins ? await ctx.db.step.findFirst({ where: { runId: run.id }, orderBy: { seq: "desc" } }) : null;
  if (last?.state === "started") await lease.commit((tx) => abandonSteps(tx, run));
  const { compacted } = thread;
  const loaded = loadedAtStart(thread, run);
  const entries = await loadEntries(ctx, thread);
  const memory: Memory = {
    run,
    entries,
    compacted,
    loaded,
    tally: Tally.parse(row.tally),
    steps: last?.seq ?? 0,
    room: PREVIEW_LENGTH,
    blockedOn: null,
    left: false,
    paused: user.disabled ?? (!kind.foreground && (await requireAgent(ctx, user.id, run.agentId)).backgroundPaused),
  };
  const { tokensPerDollar } = settings;

  const began = ctx.clock.awakeMs();
  const watcher = watch(ctx, run.id, run.pins.timeLimitMs - row.workedMs);
  const signal = AbortSignal.any([lease.signal, watcher.signal]);
  const workedMs = (): number => row.workedMs + ctx.clock.awakeMs() - began;
  try {
    return await loop({ ctx, lease, user, kind, tokensPerDollar, memory, signal, workedMs }, memory.steps === 0);
  } catch (error) {
    if (isHalted(error)) return null;
    throw error;
  } finally {
    watcher.end();
  }
}

async function giveUp(tx: Tx, threadId: string): Promise<void> {
  const run = await openRun(tx, threadId);
  if (run)
    await interrupt(tx, await actorOf(tx, run.userId), threadId, { outcome: "failed", fault: { code: "crashed" } });
}

export const runJobs: Job[] = [
  { name: RUN_JOBS.foreground, priority: "chat", run: work, giveUp },
  { name: RUN_JOBS.background, priority: "background", run: work, giveUp },
  queueJob,
  journalJob,
];
