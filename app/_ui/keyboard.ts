import { useEffect } from "react";

const SMALLEST_KEYBOARD = 150;

/** Tells the stylesheet what an on-screen keyboard leaves visible: Safari covers the page instead of resizing it. */
export function useKeyboardRoom(): void {
  useEffect(() => {
    const view = window.visualViewport;
    if (!view || !matchMedia("(pointer: coarse)").matches) return;
    const root = document.documentElement;
    let full = { width: root.clientWidth, height: view.height };

    const measure = (): void => {
      const height = view.height * view.scale;
      const typing = document.activeElement?.matches("input, textarea") ?? false;
      if (!typing || full.width !== root.clientWidth || height > full.height)
        full = { width: root.clientWidth, height };
      const open = full.height - height > SMALLEST_KEYBOARD;
      root.toggleAttribute("data-keyboard", open);
      root.style.setProperty("--visible-height", open ? `${height}px` : null);
      root.style.setProperty("--visible-top", open ? `${view.offsetTop}px` : null);
    };

    const listening = new AbortController();
    view.addEventListener("resize", measure, { signal: listening.signal });
    view.addEventListener("scroll", measure, { signal: listening.signal });
    return () => listening.abort();
  }, []);
}
