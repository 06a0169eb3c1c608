import type { ReactNode } from "react";
import { Time } from "@/app/_ui/time";

/** In the rule's zone, which its description names. */
export function NextRuns({ next, zone }: { next: Date[]; zone: string }): ReactNode {
  return (
    <ol className="tabular-nums">
      {next.map((at, index) => (
        <li key={at.getTime()} className="flex flex-wrap items-baseline gap-x-3">
          <Time at={at} format="scheduled" zone={zone} className={index > 0 ? "text-muted" : undefined} />
          {index === 0 && <Time at={at} zone={zone} className="text-xs text-muted" />}
        </li>
      ))}
    </ol>
  );
}
