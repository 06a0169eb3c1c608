import { type Dispatch, type SetStateAction, useEffect, useState } from "react";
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

function read(key: string): unknown {
  try {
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
    // Storage is full or forbidden, so the value lasts only as long as the page.
  }
}

/** State that outlives a reload. The server cannot know it, so it is `empty` until the page has hydrated. */
export function useStored<Value>(
  key: string,
  schema: z.ZodMiniType<Value>,
  empty: Value,
): [Value, Dispatch<SetStateAction<Value>>] {
  const [value, setValue] = useState(empty);
  const [restored, setRestored] = useState(false);

  useEffect(() => {
    const kept = schema.safeParse(read(key));
    if (kept.success) setValue(kept.data);
    setRestored(true);
  }, [key, schema]);

  useEffect(() => {
    const json = JSON.stringify(value);
    if (restored) write(key, json === JSON.stringify(empty) ? null : json);
  }, [key, value, empty, restored]);

  return [value, setValue];
}
