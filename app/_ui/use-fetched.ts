import { useTranslations } from "next-intl";
import { useEffect, useState } from "react";

/** Dates arrive as text, so a `Value` names none that is used. */
type Fetched<Value> = { value: Value | null; error: string | null };

/**
 * Reads a route of the API, and again when `version` has changed and rested for `waitMs`. A null path reads nothing.
 * An action would hold up the page's others, such as sending a message.
 */
export function useFetched<Value>(path: string | null, version = "", waitMs = 0): Fetched<Value> {
  const unreachable = useTranslations("common")("unreachable");
  const [last, setLast] = useState<Fetched<Value> & { path: string | null }>({ path, value: null, error: null });

  // biome-ignore lint/correctness/useExhaustiveDependencies: a new version is the reason to read again
  useEffect(() => {
    if (path === null) return;
    const left = new AbortController();
    const fail = (error: string): void =>
      setLast((before) => ({ path, value: before.path === path ? before.value : null, error }));
    const timer = setTimeout(async () => {
      try {
        const response = await fetch(`/api/v1${path}`, { signal: left.signal });
        const body = await response.json();
        if (response.ok) setLast({ path, value: body, error: null });
        else fail(body.error.message);
      } catch {
        if (!left.signal.aborted) fail(unreachable);
      }
    }, waitMs);
    return () => {
      clearTimeout(timer);
      left.abort();
    };
  }, [path, version, waitMs, unreachable]);

  return last.path === path ? last : { value: null, error: null };
}
