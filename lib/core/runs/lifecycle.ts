import { withdraw } from "@/lib/core/needs/needs";
import type { Tx } from "@/lib/platform/ctx";
import { Prisma } from "@/lib/platform/db/generated/client";
import { wake } from "@/lib/platform/jobs/wake";
import type { Actor } from "@/lib/platform/operation";
import { storableDeep } from "@/lib/platform/text";
import { uncertainStep } from "./journal";
import { LIMITS_JOB, limitNamed } from "./limits";
import { abandonSteps } from "./meter";
import { queueJob } from "./queue";
import { askWhether } from "./reconcile";
import { refereeAt } from "./referee";
import { kindOf, type RunRef, type Turning } from "./run";
import { TEXTS } from "./texts";
import { hasUnread, resume, type ThreadRef, threadOfRun, wakeThread } from "./threads";

/** An ended run's approval is withdrawn, and a call whose outcome it never learnt is put to the person. */
async function leaveNothingOpen(tx: Tx, user: Actor, run: RunRef): Promise<void> {
  const kinds = tx.seams.needKinds.flatMap(({ name, endsWithRun }) => (endsWithRun ? name : []));
  await withdraw(tx, user.id, { subject: run.threadId, kind: { in: kinds } }, TEXTS[user.locale].withdrawn.ended);
  const step = await uncertainStep(tx, run);
  if (step) await askWhether(tx, user, step);
}

/** "queue" gives up its slot. "hold" waits with a call open, so that unread input could not enter anyway. */
export type Leaving = Turning | "queue" | "hold";

/** Makes a run wait, queue or end. The caller holds its job's row. Input that it has not read yet queues it again. */
export async function turn(tx: Tx, user: Actor, run: RunRef, turning: Leaving): Promise<void> {
  const kind = kindOf(tx, run);
  const ending =
    typeof turning === "string"
      ? { state: turning === "queue" ? "queued" : "waiting" }
      : { state: "ended", endedAt: tx.clock.now(), ...storableDeep(turning) };
  await tx.db.run.updateMany({ where: { id: run.id }, data: { ...ending, draft: null, blockedOn: null } });
  tx.live.changed(tx, user.id);
  if (typeof turning !== "string") {
    await leaveNothingOpen(tx, user, run);
    await kind.ended(tx, user, run, turning);
    for (const hook of tx.seams.hooks) await hook.ended?.(tx, run, turning);
    await refereeAt(tx, user, "after_tool", "run_end")?.ended(tx, user, run, turning);
  }
  if (turning !== "queue" && turning !== "hold" && (await hasUnread(tx, run.threadId)))
    await resume(tx, threadOfRun(run));
  if (kind.admit) await wake(tx, queueJob.name, user.id);
}

/** What is unread waits for the next run, instead of starting one. */
export async function hushUnread(tx: Tx, threadId: string): Promise<void> {
  await tx.db.entry.updateMany({ where: { threadId, seq: null }, data: { quiet: true } });
}

/** Ends the thread's open run from outside its loop, whose call in flight is then aborted. False if none is open. */
export async function interrupt(
  tx: Tx,
  user: Actor,
  threadId: string,
  turning: Exclude<Turning, "wait">,
): Promise<boolean> {
  const include = { thread: { select: { subject: true } } };
  const run = await tx.db.run.findFirst({ where: { threadId, userId: user.id, endedAt: null }, include });
  if (!run) return false;
  await hushUnread(tx, threadId);
  await abandonSteps(tx, run);
  await turn(tx, user, { ...run, subject: run.thread.subject }, turning);
  if (limitNamed(run.blockedOn)) await wake(tx, LIMITS_JOB, user.id);
  return true;
}

export async function stopRun(tx: Tx, user: Actor, thread: ThreadRef): Promise<boolean> {
  await wakeThread(tx, thread);
  return interrupt(tx, user, thread.id, { outcome: "stopped" });
}

/** Deletes a thread whose run has ended. Its steps keep their costs, and lose their text. */
export async function dropThread(tx: Tx, userId: string, threadId: string): Promise<void> {
  const data = { intent: null, result: null, cause: Prisma.DbNull };
  await tx.db.step.updateMany({ where: { userId, run: { threadId } }, data });
  await tx.db.thread.deleteMany({ where: { id: threadId, userId } });
}
