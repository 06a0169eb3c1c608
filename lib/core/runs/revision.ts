import type { Tx } from "@/lib/platform/ctx";
import type { Piece } from "./piece";
import { type Body, type Entry, entryOf, stored } from "./transcript";

/**
 * Takes words out of entries that a model still sees: the one exception to a thread being append-only. A thread makes
 * it in its own commit, so it cannot cross a step or a summary that is being written.
 */
export type Revision = {
  /**
   * Gives the same body if nothing is to change. `own` marks the notes of the hook that revises. `messageId` is the
   * person's last message at that point.
   */
  bodyOf(entry: Entry, place: { own: boolean; messageId?: string }): Body;
  /** Kept as the thread's `revised`, once no turn that began before the revision can add to the thread. */
  serial?: number;
};

/** A body with every text in it passed through `change`. The same body if none has changed. */
export function reworded(body: Body, change: (text: string) => string): Body {
  const inJson = (json: string): string => {
    const changed = JSON.stringify(
      JSON.parse(json, (_key, value: unknown) => (typeof value === "string" ? change(value) : value)),
    );
    return changed === JSON.stringify(JSON.parse(json)) ? json : changed;
  };
  const after = { ...body, text: change(body.text) };
  if (after.role === "summary") after.words = after.words.map(change);
  if (after.role === "assistant") {
    after.calls = after.calls.map((call) => ({ ...call, arguments: inJson(call.arguments) }));
    const thinking = JSON.stringify(after.opaque?.data ?? null);
    // A provider's own fields may be sealed, so they are dropped, not edited.
    if (inJson(thinking) !== thinking || JSON.stringify(after) !== JSON.stringify(body)) after.opaque = undefined;
  }
  return JSON.stringify(after) === JSON.stringify(body) ? body : after;
}

/** How OpenAI, OpenRouter and Google name thinking that only they can read. */
const SEALED = /"(?:encrypted_content|thought_signature)":"|"reasoning\.encrypted"/;

/** A body without thinking that cannot be looked through, and so may hold anything that its model saw. */
export function unsealed(body: Body): Body {
  const sealed = body.role === "assistant" && SEALED.test(JSON.stringify(body.opaque?.data ?? null));
  return sealed ? { ...body, opaque: undefined } : body;
}

/** `prefix` starts the keys of the hook's own notes. An entry that is not changed is the same object. */
export function revisedBy({ bodyOf }: Revision, entries: Entry[], prefix: string): Entry[] {
  let messageId: string | undefined;
  return entries.map((entry) => {
    if (entry.body.role === "user" && entry.body.person) messageId = entry.body.messageId;
    const body = bodyOf(entry, { own: entry.key.startsWith(prefix), messageId });
    return body === entry.body ? entry : { ...entry, ...entryOf({ ...entry, ...stored(body) }, entry.seq) };
  });
}

export async function revise(tx: Tx, piece: Piece, revision: Revision, prefix: string): Promise<void> {
  const { run, entries, steps } = piece.memory;
  const { serial } = revision;
  const revised = revisedBy(revision, entries, prefix);
  for (const { key, body } of revised.filter((entry, index) => entry !== entries[index]))
    await tx.db.entry.updateMany({ where: { threadId: run.threadId, key }, data: stored(body) });
  piece.memory.entries = revised;
  if (serial !== undefined && steps === 0)
    await tx.db.thread.updateMany({ where: { id: run.threadId }, data: { revised: serial } });
}
