import type { ReactNode } from "react";
import type { Need } from "@/lib/core/needs/needs";
import { cx } from "./cx";
import { Markdown } from "./markdown";
import { NeedActions } from "./need";

/** A need on the page of what it is about. */
export function Asked({ need }: { need: Need }): ReactNode {
  const open = need.state === "open";
  return (
    <div
      className={cx(
        "flex flex-col border-s-2 py-0.5 ps-4",
        open ? "gap-3.5 border-accent" : "gap-2 text-sm text-muted",
      )}
    >
      <Markdown>{need.text}</Markdown>
      <NeedActions need={need} />
    </div>
  );
}
