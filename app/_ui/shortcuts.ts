import { useRouter } from "next/navigation";
import { useEffect, useEffectEvent, useSyncExternalStore } from "react";
import { composing } from "./ime";

/** `g`, then one of these. */
export const GO = {
  c: { href: "/", name: "chat" },
  i: { href: "/needs", name: "needs" },
  p: { href: "/planner", name: "planner" },
  t: { href: "/tasks", name: "tasks" },
  r: { href: "/rules", name: "rules" },
  s: { href: "/settings", name: "settings" },
} as const;
const GO_WITHIN_MS = 1_500;

const onApple = (): boolean => /Mac|iPhone|iPad/.test(navigator.platform);
const never = (): (() => void) => () => undefined;

/** How a key with this system's command key is written in `aria-keyshortcuts`, and for people. */
export function useChord(key: string): { name: string; shown: string } {
  const apple = useSyncExternalStore(never, onApple, () => false);
  return apple ? { name: `Meta+${key}`, shown: `⌘${key}` } : { name: `Control+${key}`, shown: `Ctrl+${key}` };
}

/** A Chinese keyboard gives full-width marks, and "、" for the slash key. */
const keyOf = ({ key = "" }: KeyboardEvent): string => key.normalize("NFKC").replace("、", "/");

/** The key, if it was pressed alone, outside any field and dialog, and nothing has used it. */
export function bareKey(event: KeyboardEvent): string | null {
  const { target, altKey, ctrlKey, metaKey, defaultPrevented } = event;
  if (altKey || ctrlKey || metaKey || defaultPrevented || composing(event)) return null;
  if (target instanceof Element && target.closest("form, textarea, select, input:not([type=checkbox])")) return null;
  return document.querySelector("dialog:modal") ? null : keyOf(event);
}

function chordOf(event: KeyboardEvent): string | null {
  const { altKey, ctrlKey, metaKey, repeat, defaultPrevented } = event;
  if (altKey || ctrlKey === metaKey || repeat || defaultPrevented || composing(event)) return null;
  return `${metaKey ? "Meta" : "Control"}+${keyOf(event).toUpperCase()}`;
}

/**
 * A key presses the control, or enters the field, that names it in `aria-keyshortcuts`. A bare one never does while
 * typing. No answer to a need may name a key.
 */
export function useShortcuts(onHelp: () => void): void {
  const router = useRouter();
  const help = useEffectEvent(onHelp);

  useEffect(() => {
    let goUntil = 0;

    // Before the page's own keys, which the second of the two must not also set off.
    const go = (event: KeyboardEvent): void => {
      const key = bareKey(event);
      const place = event.timeStamp < goUntil && Object.entries(GO).find(([letter]) => letter === key)?.[1];
      goUntil = key === "g" ? event.timeStamp + GO_WITHIN_MS : 0;
      if (!place) return;
      event.preventDefault();
      router.push(place.href);
    };

    const press = (event: KeyboardEvent): void => {
      const key = bareKey(event) ?? chordOf(event);
      if (key === null) return;
      const named = [...document.querySelectorAll<HTMLElement>("[aria-keyshortcuts]")].findLast(
        (element) => element.getAttribute("aria-keyshortcuts") === key,
      );
      if (named || key === "?") event.preventDefault();
      if (key === "?") help();
      else if (named instanceof HTMLInputElement) named.focus();
      else named?.click();
    };

    const listening = new AbortController();
    addEventListener("keydown", go, { signal: listening.signal, capture: true });
    addEventListener("keydown", press, { signal: listening.signal });
    return () => listening.abort();
  }, [router]);
}
