import { type Dispatch, type SetStateAction, useCallback, useSyncExternalStore } from "react";
import * as z from "zod/mini";
import { Attached } from "@/app/_ui/uploads";

export const Draft = z.object({
  text: z.string(),
  files: z.array(Attached),
  /** `task` names the task that the reply will enter. */
  quote: z.nullable(z.object({ id: z.string(), text: z.string(), task: z.nullable(z.string()) })),
});
export type Draft = z.infer<typeof Draft>;

export const BLANK: Draft = { text: "", files: [], quote: null };

/** `id` is the conversation's, or for a default one its agent's, which other users have too. */
export type Holder = { userId: string; id: string };

const KINDS = ["draft", "unsent", "side"] as const;
type Kind = (typeof KINDS)[number];

const keyOf = (kind: Kind, { userId, id }: Holder): string => `errand.${kind}.${userId}.${id}`;

/** What this tab has read or written. Where storage is full or forbidden, it is all there is. */
const held = new Map<string, unknown>();
const listeners = new Set<() => void>();

function announce(): void {
  for (const listener of listeners) listener();
}

function changedElsewhere({ key }: StorageEvent): void {
  if (key === null) held.clear();
  else held.delete(key);
  announce();
}

function subscribe(listener: () => void): () => void {
  // Never removed, since `held` outlives the page that filled it.
  addEventListener("storage", changedElsewhere);
  listeners.add(listener);
  return () => listeners.delete(listener);
}

function read(kind: Kind, holder: Holder): unknown {
  const key = keyOf(kind, holder);
  const unowned = `errand.${kind}.${holder.id}`;
  try {
    // An earlier release named no user in the key.
    const earlier = localStorage.getItem(unowned);
    if (earlier !== null) {
      localStorage.setItem(key, localStorage.getItem(key) ?? earlier);
      localStorage.removeItem(unowned);
    }
    return JSON.parse(localStorage.getItem(key) ?? "null");
  } catch {
    return null;
  }
}

function write(key: string, json: string | null): void {
  try {
    if (json === null) localStorage.removeItem(key);
    else localStorage.setItem(key, json);
  } catch {
    // The value lasts only as long as the tab.
  }
}

/**
 * State that outlives a reload, and is the same in every tab. It can be set after its component has gone, as by an
 * upload that ends late. The server cannot know it, so it is `empty` until the page has hydrated.
 */
export function useStored<Value>(
  kind: Kind,
  { userId, id }: Holder,
  schema: z.ZodMiniType<Value>,
  empty: Value,
): [Value, Dispatch<SetStateAction<Value>>] {
  const key = keyOf(kind, { userId, id });
  const get = useCallback((): Value => {
    if (!held.has(key)) held.set(key, schema.safeParse(read(kind, { userId, id })).data ?? empty);
    return held.get(key) as Value;
  }, [key, kind, userId, id, schema, empty]);

  const set = useCallback(
    (change: SetStateAction<Value>): void => {
      const value = change instanceof Function ? change(get()) : change;
      if (value === get()) return;
      held.set(key, value);
      const json = JSON.stringify(value);
      write(key, json === JSON.stringify(empty) ? null : json);
      announce();
    },
    [key, get, empty],
  );

  return [useSyncExternalStore(subscribe, get, () => empty), set];
}

/** Drops what this browser keeps for a conversation that was deleted. */
export function forgetDrafts(holder: Holder): void {
  for (const kind of KINDS) {
    held.delete(keyOf(kind, holder));
    write(keyOf(kind, holder), null);
  }
  announce();
}
