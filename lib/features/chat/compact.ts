import { z } from "zod";
import { plain } from "@/lib/core/accounts/fields";
import { requireConversation } from "@/lib/core/conversations/conversations";
import { asRevised, compactLocally } from "@/lib/core/runs/by-hand";
import { outlookOf } from "@/lib/core/runs/outlook";
import { type ActiveRun, StoredPins } from "@/lib/core/runs/run";
import type { Tally } from "@/lib/core/runs/tally";
import { faultReason, type Saving, TEXTS } from "@/lib/core/runs/texts";
import { resume, wakeThread } from "@/lib/core/runs/threads";
import { headByHand, tokensOf } from "@/lib/core/runs/window";
import { CHAT } from "@/lib/features/tasks/chat-tools";
import type { Tx } from "@/lib/platform/ctx";
import { type Conversation, Prisma, type Thread } from "@/lib/platform/db/generated/client";
import { Refusal } from "@/lib/platform/errors";
import { type Actor, type ById, type Command, command } from "@/lib/platform/operation";
import { compactionOf } from "./context";

const HOWS = ["summary", "local"] as const;
export type How = (typeof HOWS)[number];

export type Compacting =
  /** A model's summary is written by this run, which began now or was running already. */
  { state: "started" | "running"; runId: string } | ({ state: "done"; runId: string } & Saving) | { state: "unneeded" };

const TYPED = new Map<string, How>([
  ["summary", "summary"],
  ["摘要", "summary"],
  ["local", "local"],
  ["本地", "local"],
]);

/** The way that `/compact` was given, if its argument is one. */
export const howIn = (argument: string): How | undefined => TYPED.get(plain(argument).toLowerCase());

/** Stands in for the next run while there is no model to pin. */
async function lastPinned(tx: Tx, { id: threadId, subject }: Thread): Promise<ActiveRun | null> {
  const where = { threadId, pins: { not: Prisma.DbNull } };
  const run = await tx.db.run.findFirst({ where, orderBy: { seq: "desc" } });
  return run && { ...run, subject, pins: StoredPins.parse(run.pins) };
}

/** With no `how`, a model writes the summary if there is one. */
async function compact(
  tx: Tx,
  user: Actor,
  { threadId }: Conversation,
  how: How | undefined,
  compacting: Tally["compacting"],
): Promise<Compacting> {
  if (!threadId) return { state: "unneeded" };
  // The lock that a new message and every step take too.
  await wakeThread(tx, { id: threadId, kind: CHAT });
  const thread = await tx.db.thread.findFirstOrThrow({ where: { id: threadId, userId: user.id } });
  const outlook = await outlookOf(tx, user, thread, new Map());
  const { open, entries, shown, next } = outlook;
  const state = compactionOf(outlook);
  if (open && state === "running") return { state, runId: open.id };
  if (state === "busy") throw new Refusal("conflict", TEXTS.en.compacted.busy, TEXTS["zh-CN"].compacted.busy);
  if (state === "unneeded") return { state };

  if (how === "summary" && !next)
    throw new Refusal("conflict", faultReason("no_model", "", "en"), faultReason("no_model", "", "zh-CN"));
  if (how !== "local" && next) {
    await resume(tx, thread);
    const where = { threadId, endedAt: null };
    const [run] = await tx.db.run.updateManyAndReturn({ where, data: { tally: { compacting } } });
    if (!run) throw new Error("a run was not queued");
    return { state: "started", runId: run.id };
  }

  const run = next?.run ?? (await lastPinned(tx, thread));
  const revised = run ? await asRevised(tx, user, run, shown) : shown;
  const place = { head: headByHand(revised), room: next?.layout.room ?? Infinity, seq: (entries.at(-1)?.seq ?? 0) + 1 };
  const done = await compactLocally(tx, thread, place);
  if (!done) return { state: "unneeded" };
  return { state: "done", runId: done.runId, before: tokensOf(shown), after: tokensOf(revised) - done.saved };
}

/** Puts a summary in place of all but the latest messages, for the model only. */
export const compactConversation: Command<ById & { how: How }, Compacting> = command(
  z.object({ id: z.string().min(1).max(100), how: z.enum(HOWS) }),
  async (tx, user, { id, how }) => compact(tx, user, await requireConversation(tx, user.id, id), how, "quietly"),
);

/** `/compact`. A model's summary says itself when it is done. */
export async function compactCommand(
  tx: Tx,
  user: Actor,
  conversation: Conversation,
  { argument }: { argument: string },
): Promise<string> {
  const t = TEXTS[user.locale].compacted;
  const result = await compact(tx, user, conversation, howIn(argument), "aloud");
  return result.state === "started" ? "" : result.state === "done" ? t.local(result) : t[result.state];
}
