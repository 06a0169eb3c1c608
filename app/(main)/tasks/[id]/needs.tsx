"use client";

import type { ReactNode } from "react";
import { cx } from "@/app/_ui/cx";
import { Markdown } from "@/app/_ui/markdown";
import { NeedActions } from "@/app/_ui/need";
import type { Need } from "@/lib/core/needs/needs";
import { useKept } from "../../needs/use-kept";

/** A closed one keeps only its outcome, since its text is then among the messages just above. */
export function TaskNeeds({ needs }: { needs: Need[] }): ReactNode {
  const kept = useKept(needs);
  return kept.map((need, index) => {
    const open = need.state === "open";
    if (!open && index < kept.length - 1) return null;
    return (
      <div key={need.id} className={cx(open && "flex flex-col gap-3.5 border-s-2 border-accent py-0.5 ps-4")}>
        {open && <Markdown>{need.text}</Markdown>}
        <NeedActions need={need} />
      </div>
    );
  });
}
