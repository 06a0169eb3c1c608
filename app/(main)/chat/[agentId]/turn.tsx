import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { useDrafts } from "@/app/_ui/live";
import { Markdown } from "@/app/_ui/markdown";
import type { Timeline, TimelineItem } from "@/lib/features/chat/timeline";

/** Stored words may be cut short, so only their start is compared. */
const COMPARED = 200;

/** A draft ends a moment before the refresh that brings its words, so it is held until they are in `items`. */
function useStreamed(runId: string, items: TimelineItem[]): string {
  const live = useDrafts()[runId];
  const [held, setHeld] = useState("");
  if (live && live !== held) setHeld(live);
  const said = items.findLast((item) => item.type === "words" || (item.type === "message" && item.class === "reply"));
  const [saidBefore] = useState(said?.id);
  const arrived = said && said.id !== saidBefore && "text" in said && said.text.startsWith(held.slice(0, COMPARED));
  return arrived ? "" : held;
}

type Props = { turn: NonNullable<Timeline["turn"]>; items: TimelineItem[] };

/** The turn at work. Nothing else on the page reads the drafts, so a token renders only this. */
export function Turn({ turn: { runId, retryAt, compacting }, items }: Props): ReactNode {
  const t = useTranslations();
  const text = useStreamed(runId, items);
  return (
    <div data-turn className="pt-1.5">
      {text && !retryAt && <Markdown streaming>{text}</Markdown>}
      <div className="flex min-h-11 items-center gap-2.5 text-sm text-muted">
        <span className="size-2 shrink-0 rounded-full bg-accent motion-safe:animate-pulse" />
        <p role="status">{t(retryAt ? "chat.retrying" : compacting ? "context.compact.running" : "chat.working")}</p>
      </div>
    </div>
  );
}
