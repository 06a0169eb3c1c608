import { z } from "zod";
import { defineSetting, type Setting } from "@/lib/core/accounts/setting";
import { lockUser } from "@/lib/core/accounts/users";
import { fingerprintOf } from "@/lib/features/search/fingerprint";
import type { Tx } from "@/lib/platform/ctx";
import type { Memory as MemoryRow } from "@/lib/platform/db/generated/client";
import { Refusal } from "@/lib/platform/errors";
import { newId } from "@/lib/platform/ids";
import { holdsCredential, refuseCredential } from "./credentials";
import { isForgotten, type Trace, traceOf } from "./forgetting";
import { isSame } from "./likeness";
import { knownIn, type Place, type Reach, reachedBy, requireMemory, versionsOf, type Wording, within } from "./memory";
import type { Said } from "./said";

// The only writes to memories. `remember` never changes a stored one; `correct` names the one that it changes.

export const MOST_MEMORIES = 1_000;
const KEPT_VERSIONS = 50;

type Counts = { memories: number; forgettings: number };

/** A number is never given twice, since an old "M7" may still stand in a thread. */
const counts: Setting<Counts> = defineSetting("memory.counts", z.object({ memories: z.int(), forgettings: z.int() }), {
  memories: 0,
  forgettings: 0,
});

async function next(tx: Tx, userId: string, which: keyof Counts): Promise<number> {
  const before = await counts.read(tx, userId);
  await counts.write(tx, userId, { ...before, [which]: before[which] + 1 });
  return before[which] + 1;
}

export type Held = { known: MemoryRow[]; traces: Trace[] };

/** Takes the lock under which a user's memories change, and reads what a new one must be weighed against. */
export async function holdPlace(tx: Tx, place: Place): Promise<Held> {
  await lockUser(tx, place.userId);
  return {
    known: await tx.db.memory.findMany({ where: knownIn(place), orderBy: { number: "desc" } }),
    traces: await tx.db.forgetting.findMany({ where: within(place) }),
  };
}

export async function holdMemory(tx: Tx, reach: Reach, name: string): Promise<MemoryRow> {
  await lockUser(tx, reach.userId);
  return requireMemory(tx, reach, name);
}

function checked({ text, origin, words, messageId }: Wording): Wording {
  refuseCredential(text);
  return { text, origin, messageId, words: holdsCredential(words) ? "" : words };
}

/** Adds a memory to a held place. `rival` is one that it may contradict. */
export async function remember(tx: Tx, place: Place, wording: Wording, rival?: MemoryRow): Promise<MemoryRow> {
  const { userId, agentId } = place;
  const now = tx.clock.now();
  const data = { ...checked(wording), ...place, id: newId(), rivalId: rival?.id, createdAt: now, updatedAt: now };
  if ((await tx.db.memory.count({ where: { userId } })) >= MOST_MEMORIES) {
    throw new Refusal(
      "conflict",
      `The limit is ${MOST_MEMORIES.toLocaleString("en")} memories. Forget some first.`,
      `最多只能保存 ${MOST_MEMORIES} 条记忆，请先忘掉一些。`,
    );
  }
  // Only a forgotten memory's last wording brings it back. An earlier one must not bring back those after it.
  const print = fingerprintOf(wording.text);
  const where = { userId, agentId: agentId ?? undefined, fingerprints: { has: print } };
  for (const { serial, fingerprints } of await tx.db.forgetting.findMany({ where }))
    if (fingerprints[0] === print) await tx.db.forgetting.deleteMany({ where: { userId, serial } });
  return tx.db.memory.create({ data: { ...data, number: await next(tx, userId, "memories") } });
}

/** The memories within reach that may contradict this one, older or newer. */
export function rivalsOf(tx: Pick<Tx, "db">, reach: Reach, { id, rivalId }: MemoryRow): Promise<MemoryRow[]> {
  const linked = { OR: [{ rivalId: id }, { id: rivalId ?? "" }] };
  return tx.db.memory.findMany({ where: { AND: [reachedBy(reach), linked] }, orderBy: { number: "asc" } });
}

export async function discard(tx: Tx, { id, userId }: MemoryRow): Promise<void> {
  await tx.db.memory.deleteMany({ where: { id, userId } });
  await tx.db.memory.updateMany({ where: { userId, rivalId: id }, data: { rivalId: null } });
}

/** Gives a held memory new words, and keeps the old in its history. That settles its conflicts: a rival that now says the same goes. */
export async function correct(tx: Tx, reach: Reach, row: MemoryRow, wording: Wording): Promise<MemoryRow> {
  const history = versionsOf(row).slice(0, KEPT_VERSIONS);
  const reworded = { ...checked(wording), history, version: row.version + 1, updatedAt: tx.clock.now() };
  for (const rival of await rivalsOf(tx, reach, row)) {
    if (isSame(rival.text, wording.text)) await discard(tx, rival);
    else if (rival.rivalId === row.id) await tx.db.memory.update({ where: { id: rival.id }, data: { rivalId: null } });
  }
  return tx.db.memory.update({
    where: { id: row.id },
    data: { ...(wording.text !== row.text && reworded), rivalId: null },
  });
}

/** A conflict lasts only while whoever knows the newer memory knows the older too, and never crosses a project's edge. */
export async function move(
  tx: Tx,
  row: MemoryRow,
  agentId: string | null,
  projectId: string | null = null,
): Promise<MemoryRow> {
  const { id, userId } = row;
  for (const rival of await rivalsOf(tx, { userId }, row)) {
    const [older, newer] = rival.id === row.rivalId ? [rival, { id, agentId }] : [{ agentId }, rival];
    if (rival.projectId !== projectId || (older.agentId !== null && older.agentId !== newer.agentId))
      await tx.db.memory.update({ where: { id: newer.id }, data: { rivalId: null } });
  }
  return tx.db.memory.update({ where: { id }, data: { agentId, projectId } });
}

/** One message can be the source of two memories, and the other must not go on quoting what is forgotten. */
async function unquote(tx: Tx, userId: string, trace: Trace): Promise<void> {
  const unquoted = <Each extends Wording>(each: Each): Each =>
    trace.messageIds.includes(each.messageId ?? "") && isForgotten(each.words, [trace]) ? { ...each, words: "" } : each;
  for (const row of trace.messageIds.length > 0 ? await tx.db.memory.findMany({ where: { userId } }) : []) {
    const versions = versionsOf(row);
    const [now, ...history] = versions.map(unquoted);
    if (versions.some((each) => unquoted(each) !== each))
      await tx.db.memory.update({ where: { id: row.id }, data: { words: now?.words, history } });
  }
}

/** Deletes a held memory with its history, and keeps the trace by which threads, search and automatic memory know it. */
export async function forget(tx: Tx, row: MemoryRow, request: Said[] = []): Promise<void> {
  const { userId, agentId } = row;
  const trace = traceOf(versionsOf(row), request);
  await discard(tx, row);
  await unquote(tx, userId, trace);
  const serial = await next(tx, userId, "forgettings");
  await tx.db.forgetting.create({ data: { ...trace, userId, agentId, serial, at: tx.clock.now() } });
}
