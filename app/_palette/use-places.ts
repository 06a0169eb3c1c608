import { useEffect, useEffectEvent, useState } from "react";
import { useAction } from "@/app/_ui/use-action";
import { listPlacesAction } from "./actions";
import type { Place } from "./place";
import type { Places } from "./places";

const PAUSE_MS = 200;

/** `settled` says that no answer is awaited that could change what `query` finds. */
type Known = { places: Place[]; settled: boolean; error: string | null };

/** Asks once. Only for someone with more conversations than that brings does it ask again as they type. */
export function usePlaces(query: string): Known {
  const { run, error } = useAction(listPlacesAction);
  const [first, setFirst] = useState<Places | null>(null);
  const [further, setFurther] = useState<{ q: string; places: Place[] } | null>(null);
  const q = first?.more ? query.trim() : "";
  const ask = useEffectEvent(async (words?: string) => {
    const result = await run({ q: words });
    return result.ok ? result.value : null;
  });

  useEffect(() => {
    void ask().then(setFirst);
  }, []);

  useEffect(() => {
    if (!q) return;
    const timer = setTimeout(async () => {
      const found = await ask(q);
      if (found) setFurther({ q, places: found.places });
    }, PAUSE_MS);
    return () => clearTimeout(timer);
  }, [q]);

  const answered = further?.q === q ? further : null;
  const settled = error !== null || (first !== null && (!q || answered !== null));
  return { places: (answered ?? first)?.places ?? [], settled, error };
}
