import { type RefObject, useLayoutEffect, useRef, useState } from "react";

const NEAR = 48;
const FAR = 240;
const MARK_MS = 2_500;

type Scroll = {
  scroller: RefObject<HTMLDivElement | null>;
  /** The reader is well above the latest message. */
  away: boolean;
  toEnd(): void;
  /** Scrolls to a message and marks it for a moment. False if it is not in the page. */
  reveal(id: string): boolean;
};

/** Follows the end while the reader is there. Otherwise keeps what they look at in place, which Safari does not. */
export function useScroll(): Scroll {
  const scroller = useRef<HTMLDivElement>(null);
  const following = useRef(true);
  const [away, setAway] = useState(false);

  useLayoutEffect(() => {
    const box = scroller.current;
    if (!box?.firstElementChild) return;
    const below = (): number => box.scrollHeight - box.clientHeight - box.scrollTop;
    const depth = (element: Element): number => element.getBoundingClientRect().top + box.scrollTop;
    let anchor: { element: Element; depth: number } | undefined;
    let lastTop = 0;

    const hold = (element?: Element | null): void => {
      anchor = element ? { element, depth: depth(element) } : undefined;
    };

    const settle = (): void => {
      if (following.current) box.scrollTop = box.scrollHeight;
      else if (anchor?.element.isConnected) {
        const moved = depth(anchor.element) - anchor.depth;
        if (Math.abs(moved) >= 1) box.scrollTop += moved;
        hold(anchor.element);
      }
      lastTop = box.scrollTop;
      setAway(below() > FAR);
    };

    const scrolled = (): void => {
      if (box.scrollTop < lastTop && below() > 2) following.current = false;
      else if (box.scrollTop > lastTop && below() < NEAR) following.current = true;
      lastTop = box.scrollTop;
      const { top } = box.getBoundingClientRect();
      hold([...box.querySelectorAll("article")].find((item) => item.getBoundingClientRect().bottom > top));
      setAway(below() > FAR);
    };

    // A fold opens downwards, so that it stays under the finger.
    const clicked = ({ target }: Event): void => {
      const summary = target instanceof Element && target.closest("details:not([open]) > summary");
      if (!summary) return;
      following.current = false;
      hold(summary);
    };
    const toggled = (): void => {
      if (below() < NEAR) following.current = true;
    };

    // Until now a reversed column has shown the end without script.
    box.dataset.ready = "";
    settle();
    const sizes = new ResizeObserver(settle);
    sizes.observe(box);
    sizes.observe(box.firstElementChild);
    const listening = new AbortController();
    const { signal } = listening;
    box.addEventListener("scroll", scrolled, { signal, passive: true });
    box.addEventListener("click", clicked, { signal });
    box.addEventListener("toggle", toggled, { signal, capture: true });
    return () => {
      sizes.disconnect();
      listening.abort();
    };
  }, []);

  function toEnd(): void {
    following.current = true;
    scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  }

  function reveal(id: string): boolean {
    const box = scroller.current;
    const message = document.getElementById(`m-${id}`);
    if (!box || !message) return false;
    message.scrollIntoView({ block: message.offsetHeight > box.clientHeight ? "start" : "center" });
    following.current = box.scrollHeight - box.clientHeight - box.scrollTop < NEAR;
    message.focus({ preventScroll: true });
    message.dataset.marked = "";
    setTimeout(() => delete message.dataset.marked, MARK_MS);
    return true;
  }

  return { scroller, away, toEnd, reveal };
}
