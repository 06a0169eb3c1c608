import type { Scope, Tx } from "@/lib/platform/ctx";
import type { Entry as EntryRow, Thread } from "@/lib/platform/db/generated/client";
import { note } from "./markup";
import { isExposed } from "./permissions";
import { kindOf } from "./run";
import { createThread } from "./threads";
import { type Body, type Entry, entryOf, type Input, openCalls, stored } from "./transcript";
import { KEPT } from "./window";

/** A place in a thread: all up to and including this entry. */
export type Point = { threadId: string; seq: number };

type Placed = Entry & { createdAt: Date };
type View = Pick<Thread, "compacted" | "revised"> & { entries: Placed[] };

/** More than a summary ever leaves uncovered. */
const MOST_BEFORE_SUMMARY = 1_500;
const SUMMARY = { path: ["role"], equals: "summary" };

const LEFT_OPEN = note(
  "This call was made in the conversation that this one comes from, and may have taken effect there. Its result is not shown here. Do not repeat it.",
);

function placed(row: EntryRow): Placed {
  return { ...entryOf(row, row.seq ?? 0), withheld: row.withheld, createdAt: row.createdAt };
}

async function between({ db }: Scope, threadId: string, after: number, upTo: number): Promise<Placed[]> {
  const rows = await db.entry.findMany({ where: { threadId, seq: { gt: after, lte: upTo } }, orderBy: { seq: "asc" } });
  return rows.map(placed).filter(({ body }) => body.role !== "summary");
}

/**
 * Only the newest summary's reach is stored. For an older one, this finds a place that is surely within it: what is shown
 * twice does no harm. It is the start of a turn where there is one, and never parts a call from its results.
 */
export function surelyCovered(before: Entry[], keptTokens: number): number {
  const lastReply = before.findLastIndex(({ body }) => body.role === "assistant");
  let start = before.length;
  for (let tokens = 0; start > 0 && (tokens <= keptTokens || start > lastReply); )
    tokens += before[--start]?.tokens ?? 0;
  const head = before.slice(0, start + 1);
  const first =
    head.findLast(({ body }) => body.role === "user" && body.person) ??
    head.findLast(({ body }) => body.role !== "tool") ??
    before.find(({ body }) => body.role !== "tool");
  return first ? first.seq - 1 : (before.at(-1)?.seq ?? 0);
}

/** What a model would be shown of a thread that ended at `seq`. No summary in it tells of anything later. */
async function viewAt(scope: Scope, thread: Thread, seq: number): Promise<View> {
  const { id: threadId } = thread;
  const newestIn = (range: { gt: number } | { lte: number }): Promise<EntryRow | null> =>
    scope.db.entry.findFirst({ where: { threadId, seq: range, body: SUMMARY }, orderBy: { seq: "desc" } });
  const newest = thread.compacted <= seq ? await newestIn({ gt: thread.compacted }) : null;
  // A summary that was itself copied, and so has no run, may reach further than its thread says.
  const mayTellMore = newest !== null && newest.runId === null && (newest.seq ?? 0) > seq;
  const current = thread.compacted <= seq && !mayTellMore;
  const found = current ? newest : await newestIn({ lte: seq });
  const summary = found && placed(found);
  let compacted = current ? thread.compacted : 0;
  if (summary && !current) {
    const before = await between(scope, threadId, summary.seq - MOST_BEFORE_SUMMARY, summary.seq);
    compacted = surelyCovered(before, (kindOf(scope, thread).historyTokens ?? Infinity) * KEPT);
  }
  const entries = [...(await between(scope, threadId, compacted, seq)), ...(summary ? [summary] : [])];
  // What a summary had covered has missed every revision since, so the new thread makes them all again.
  return { compacted, revised: current ? thread.revised : 0, entries: entries.sort((a, b) => a.seq - b.seq) };
}

/** A hook knows its notes by their keys, and a message or a call its entry. Any other key could clash with a later one. */
function keyOf({ key, seq, body }: Entry): string {
  return body.role !== "user" || body.person || key.startsWith("context:") ? key : `copied:${seq}`;
}

/**
 * A new thread that holds what another did at a point, and then `notes`. Every call in it has a result and nothing in it
 * is unread, so it starts no run and no call is made again. With no point it holds the notes alone.
 */
export async function forkThread(
  tx: Tx,
  owner: Pick<Thread, "userId" | "agentId" | "kind" | "subject">,
  point: Point | null,
  notes: Input[],
): Promise<string> {
  const from = point && (await tx.db.thread.findFirst({ where: { id: point.threadId, userId: owner.userId } }));
  const { entries, ...state } = from ? await viewAt(tx, from, point.seq) : { entries: [], compacted: 0, revised: 0 };
  const { id: threadId } = await createThread(tx, owner);
  await tx.db.thread.update({ where: { id: threadId }, data: { ...state, loaded: from?.loaded } });

  // Search knows by a thread's runs that it has read outside text, and a copy has none. So a note carries the mark.
  const exposed = isExposed(entries);
  const added: { key?: string; body: Body }[] = [
    ...openCalls(entries).map(({ id, stepId }) => ({
      key: stepId,
      body: { role: "tool", callId: id, text: LEFT_OPEN } as const,
    })),
    ...notes.map((input) => ({ body: { role: "user", ...input, untrusted: exposed || input.untrusted } as const })),
  ];
  const next = (entries.at(-1)?.seq ?? 0) + 1;
  const data = [
    ...entries.map((entry) => {
      const { seq, withheld, createdAt, body } = entry;
      return { threadId, key: keyOf(entry), seq, withheld, createdAt, ...stored(body) };
    }),
    ...added.map(({ key, body }, index) => {
      const seq = next + index;
      return { threadId, key: key ?? `fork:${seq}`, seq, createdAt: tx.clock.now(), ...stored(body) };
    }),
  ];
  await tx.db.entry.createMany({ data });
  return threadId;
}

/** Moves a point on over the calls and results that followed it by that time, in the same turn. */
export async function withCallsUntil({ db }: Scope, point: Point, until: Date): Promise<Point> {
  const where = { threadId: point.threadId, seq: { gt: point.seq }, createdAt: { lte: until } };
  const later = (await db.entry.findMany({ where, orderBy: { seq: "asc" }, take: MOST_BEFORE_SUMMARY })).map(placed);
  const end = later.findIndex(
    ({ body }) => (body.role === "user" && body.person) || (body.role === "assistant" && body.calls.length === 0),
  );
  const last = later
    .slice(0, end < 0 ? undefined : end)
    .findLast(({ body }) => body.role === "assistant" || body.role === "tool");
  return { ...point, seq: last?.seq ?? point.seq };
}
