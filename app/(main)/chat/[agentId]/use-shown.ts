import { type RefObject, useEffect } from "react";
import type { Timeline } from "@/lib/features/chat/timeline";

/** Tells the server once the last message is in sight: not in a hidden tab, a folded side chat, or far below the reader. */
export function useShown(
  { conversationId, unreadId }: Timeline,
  box: RefObject<HTMLElement | null>,
  away: boolean,
): void {
  useEffect(() => {
    if (!unreadId || away || !box.current) return;
    let laidOut = false;
    let told = false;
    const tell = (): void => {
      if (told || !laidOut || document.hidden) return;
      told = true;
      // Not an action, which would hold up the next message. If it is lost, the mark stays until the next visit.
      const body = JSON.stringify({ messageId: unreadId });
      fetch(`/api/v1/conversations/${conversationId}/shown`, { method: "POST", body, keepalive: true }).catch(() => {});
    };
    const sight = new IntersectionObserver((entries) => {
      laidOut = entries.at(-1)?.isIntersecting ?? false;
      tell();
    });
    sight.observe(box.current);
    document.addEventListener("visibilitychange", tell);
    return () => {
      sight.disconnect();
      document.removeEventListener("visibilitychange", tell);
    };
  }, [conversationId, unreadId, box, away]);
}
