import { type RefObject, useEffect, useRef } from "react";
import { composing } from "@/app/_ui/ime";
import { bareKey } from "@/app/_ui/shortcuts";

const ANSWERS = "[data-need-state=open] :is(button:enabled, a[href], textarea)";

const isOpen = (row: Element): boolean => row.querySelector("[data-need-state=open]") !== null;
const rowsOf = (list: HTMLElement): HTMLElement[] => [...list.querySelectorAll<HTMLElement>(":scope > li")];

/** The next open row that way. With no row to start from, the first. */
function beside(list: HTMLElement, row: HTMLElement | undefined, way: 1 | -1): HTMLElement | undefined {
  const rows = rowsOf(list);
  if (!row) return rows.find(isOpen);
  const at = rows.indexOf(row);
  return way === 1 ? rows.slice(at + 1).find(isOpen) : rows.slice(0, at).findLast(isOpen);
}

/** A row is read from its top, however long it is. */
function show(row: HTMLElement): void {
  row.scrollIntoView({ block: "nearest" });
  if (row.getBoundingClientRect().top < 0) row.scrollIntoView({ block: "start" });
}

/** A link in a need's own text is no answer, and may be anyone's. */
function along(row: HTMLElement, way: 1 | -1): HTMLElement | undefined {
  const answers = [...row.querySelectorAll<HTMLElement>(ANSWERS)].filter((each) => !each.closest(".prose-exact"));
  const stops = [row, ...answers];
  const at = Math.max(stops.indexOf(document.activeElement as HTMLElement), 0);
  return stops[at + way];
}

/** Where a key takes the focus in a row. No letter or digit leads to an approval, since those get typed by mistake. */
function within(row: HTMLElement, key: string): HTMLElement | null | undefined {
  if (key === "ArrowRight" || key === "ArrowLeft") return along(row, key === "ArrowRight" ? 1 : -1);
  if (key === "r") return row.querySelector<HTMLElement>("[data-need-state=open] textarea");
  if (!/^[1-9]$/.test(key) || row.dataset.kind !== "question") return null;
  return row.querySelector<HTMLElement>(`[data-need-state=open] [data-option="${key}"]`);
}

/** The inbox's keys, which only move the focus. Gives what to call with a row's id once it is answered. */
export function useKeys(list: RefObject<HTMLUListElement | null>): (id: string) => void {
  const byKeyboard = useRef(false);

  useEffect(() => {
    const box = list.current;
    if (!box) return;
    // A row that closes elsewhere drops the focus, and the keys go on from where it was.
    let last: HTMLElement | undefined;
    let byDigit: Element | null = null;
    const focused = (): HTMLElement | undefined => rowsOf(box).find((row) => row.contains(document.activeElement));

    const move = (event: KeyboardEvent): void => {
      const [row, key] = [focused(), bareKey(event)];
      let next: HTMLElement | null | undefined;
      if (event.key === "Escape" && !composing(event)) next = row;
      else if (key === "j" || key === "k") next = beside(box, row ?? last, key === "j" ? 1 : -1) ?? row ?? last;
      else if (row && key === "o") row.querySelector<HTMLElement>("h2 a")?.click();
      else if (row && key) next = within(row, key);
      if (!next) return;
      event.preventDefault();
      const isRow = next.parentElement === box;
      next.focus({ preventScroll: isRow });
      if (isRow) show(next);
      byDigit = /^\d$/.test(event.key.normalize("NFKC")) ? next : null;
    };

    const guard = (event: KeyboardEvent): void => {
      byKeyboard.current = true;
      const { key, repeat, target } = event;
      if (!(target instanceof HTMLButtonElement) || !box.contains(target) || (key !== "Enter" && key !== " ")) return;
      // A key that is held answers nothing, and neither does the space in a stray "2 nights".
      if (repeat || (key === " " && target === byDigit)) event.preventDefault();
    };

    const pointed = (): void => {
      byKeyboard.current = false;
    };
    const entered = (): void => {
      last = focused();
    };

    const listening = new AbortController();
    const { signal } = listening;
    addEventListener("keydown", guard, { signal, capture: true });
    addEventListener("keydown", move, { signal });
    addEventListener("pointerdown", pointed, { signal });
    box.addEventListener("focusin", entered, { signal });
    return () => listening.abort();
  }, [list]);

  // The row takes the focus, not its first button, so that a second Enter answers nothing unread.
  return (id) => {
    const box = list.current;
    const row = box && rowsOf(box).find(({ dataset }) => dataset.id === id);
    // The person may have moved on while the answer was on its way.
    if (!row || !(row.contains(document.activeElement) || document.activeElement === document.body)) return;
    const next = beside(box, row, 1) ?? rowsOf(box).find((each) => each !== row && isOpen(each)) ?? row;
    next.focus({ preventScroll: true });
    if (byKeyboard.current) show(next);
  };
}
