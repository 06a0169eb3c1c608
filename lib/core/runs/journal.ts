import { z } from "zod";
import type { Ctx, Scope } from "@/lib/platform/ctx";
import type { Step } from "@/lib/platform/db/generated/client";
import { isRefusal } from "@/lib/platform/errors";
import { inside } from "@/lib/platform/files/paths";
import type { Job } from "@/lib/platform/jobs/job";
import { clip, fenced, oneLine } from "@/lib/platform/text";
import { storedCause } from "./cause";
import { folderOf, StoredPins } from "./run";

const JOURNAL = ".task/journal.md";
const MOST_ENTRIES = 200;
const RESULT_LENGTH = 500;

/** What was found out about a call whose outcome was unknown. `happened` is null when the person answered in words. */
export const Finding = z.object({
  happened: z.boolean().nullable(),
  /** "receipt" is the call's own result, which came after it was given up. */
  by: z.enum(["model", "person", "receipt"]),
  evidence: z.string(),
});
export type Finding = z.infer<typeof Finding>;

export const findingOf = ({ finding }: Pick<Step, "finding">): Finding | null =>
  finding ? Finding.parse(finding) : null;

type Thread = { userId: string; threadId: string };

/** A thread's outward calls, newest first. The steps are the journal: the file is only a mirror of them. */
export function outwardSteps(
  scope: Scope,
  { userId, threadId }: Thread,
  where: Partial<Pick<Step, "state" | "name" | "target">> = {},
): Promise<Step[]> {
  return scope.db.step.findMany({
    where: { target: { not: null }, ...where, userId, run: { threadId } },
    orderBy: [{ run: { seq: "desc" } }, { seq: "desc" }],
    take: MOST_ENTRIES,
  });
}

/** The call that may or may not have happened. There is one at most, since no other outward call starts meanwhile. */
export async function uncertainStep(scope: Scope, thread: Thread): Promise<Step | undefined> {
  return (await outwardSteps(scope, thread, { state: "unknown" })).find(({ finding }) => finding === null);
}

/** The user's latest call on a target that may have had an effect, in whichever thread. */
export function lastCallOn(scope: Scope, userId: string, name: string, target: string): Promise<Step | null> {
  const where = { userId, name, target: { not: null, equals: target }, state: { not: "failed" } };
  return scope.db.step.findFirst({ where, orderBy: [{ createdAt: "desc" }, { seq: "desc" }] });
}

const STATES: Record<string, string> = {
  started: "started",
  ok: "done",
  failed: "failed, with no effect",
  unknown: "outcome unknown",
};

export function describeFinding({ happened, by, evidence }: Finding): string {
  const source = { model: "By the agent's check", person: "By the person's word", receipt: "By its late result" }[by];
  const verdict = happened === null ? "" : happened ? ", it happened" : ", it did not happen";
  return `${source}${verdict}.${evidence && ` ${evidence}`}`;
}

function entryOf(step: Step): string {
  const finding = findingOf(step);
  const result = storedCause(step)?.withheld ? "A hook withheld its result." : step.result;
  const blocks = [
    `## ${step.createdAt.toISOString()} ${step.name}: ${STATES[step.state] ?? step.state}`,
    `Permission: ${step.verdict}`,
    fenced(step.intent ?? step.target ?? ""),
    step.state !== "unknown" && result && fenced(clip(oneLine(result), RESULT_LENGTH)),
    finding && fenced(describeFinding(finding)),
  ];
  return blocks.filter(Boolean).join("\n\n");
}

export async function mirrorJournal(ctx: Ctx, run: Thread & Parameters<typeof folderOf>[0]): Promise<void> {
  const entries = (await outwardSteps(ctx, run)).reverse().map(entryOf);
  const text = `${["# Outward calls, oldest first", ...entries].join("\n\n")}\n`;
  await ctx.files.write(inside(folderOf(run), JOURNAL), text).catch((error: unknown) => {
    // A file of the model's may be in the way, and that must not stop the work.
    if (!isRefusal(error)) throw error;
  });
}

/** Brings the mirror up to date after a change that was made outside the run's loop. */
export const journalJob: Job = {
  name: "journal",
  priority: "background",
  async run(ctx, runId) {
    const run = await ctx.db.run.findUnique({ where: { id: runId } });
    if (run) await mirrorJournal(ctx, { ...run, pins: StoredPins.parse(run.pins) });
    return null;
  },
};
