import { findUsable } from "@/lib/core/agents/loans";
import type { Tx } from "@/lib/platform/ctx";
import type { Run, Thread } from "@/lib/platform/db/generated/client";
import { rehearse } from "@/lib/platform/db/transact";
import { newId } from "@/lib/platform/ids";
import type { Actor } from "@/lib/platform/operation";
import { completed } from "./job";
import { type ProvidedModel, providedBy } from "./model";
import { ownTools } from "./own-tools";
import { type Layout, layoutOf } from "./plans";
import { type ActiveRun, kindOf, type RunRef, StoredPins } from "./run";
import { Tally } from "./tally";
import { type Briefings, loadedAtStart } from "./toolbox";
import { type Entry, entryOf, loadEntries, visible } from "./transcript";

/** A thread, or what a first message would make of one. */
type Subject = Pick<Thread, "id" | "userId" | "agentId" | "kind" | "subject" | "compacted" | "loaded">;

/** What a thread's next request would hold. Only what a model still sees is read, however long the thread is. */
export type Outlook = {
  open: Run | null;
  /** By seq. */
  entries: Entry[];
  /** The history that a model sees now. */
  shown: Entry[];
  /** Null while there is no model to run on. */
  next: { run: ActiveRun; model: ProvidedModel; layout: Layout } | null;
};

/** The pins that a run would get if it began now. Pinning writes, so it is undone. */
function pinsAhead(tx: Tx, user: Actor, run: RunRef, briefings: Briefings): Promise<ActiveRun["pins"] | null> {
  return rehearse(tx, async (stage) => {
    const own = await kindOf(stage, run).pin(stage, user, run);
    return own && completed(stage, user, run, own, briefings);
  });
}

export async function outlookOf(tx: Tx, user: Actor, thread: Subject, briefings: Briefings): Promise<Outlook> {
  const { id: threadId, userId, agentId, subject, compacted } = thread;
  const kind = kindOf(tx, thread);
  const open = await tx.db.run.findFirst({ where: { threadId, userId, endedAt: null } });
  const entries = await loadEntries(tx, thread);
  const known = { open, entries, shown: visible(entries, compacted, kind.keepsFirstInput) };

  const ref = { id: open?.id ?? newId(), userId, agentId, threadId, subject, kind: kind.name };
  const pins = open?.pins ? StoredPins.parse(open.pins) : await pinsAhead(tx, user, ref, briefings);
  const tally = Tally.parse(open?.tally ?? {});
  const choice = pins && ((tally.onFallback && pins.models.fallback) || pins.models.main);
  const provider = choice && (await findUsable(tx, userId, choice.providerId));
  if (!pins || !choice || !provider) return { ...known, next: null };

  const unread = await tx.db.entry.findMany({ where: { threadId, seq: null }, orderBy: { arrival: "asc" } });
  const last = entries.at(-1)?.seq ?? 0;
  const all = [...entries, ...unread.map((row, index) => entryOf(row, last + index + 1))];
  const run = { ...ref, pins, tainted: false };
  const model = providedBy(tx, provider, choice);
  const loaded = loadedAtStart(thread, run);
  const own = await ownTools(tx, run, loaded);
  const layout = layoutOf(tx, kind, { run, entries: all, compacted, loaded, own, tally }, model);
  return { ...known, next: { run, model, layout } };
}
