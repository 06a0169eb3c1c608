"use client";

import { ChevronRight } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";

/** Opens by itself when a field inside it holds a form back. */
export function Fold({ summary, children, ...rest }: ComponentProps<"details"> & { summary: ReactNode }): ReactNode {
  return (
    <details {...rest} onInvalidCapture={({ currentTarget }) => currentTarget.setAttribute("open", "")}>
      <summary className="-ms-0.5 flex min-h-11 w-fit max-w-full list-none items-center gap-1.5 rounded-md pe-1 text-sm text-muted select-none hover:text-ink desk:min-h-8 [&::-webkit-details-marker]:hidden">
        <ChevronRight className="size-4 transition-transform [[open]>summary>&]:rotate-90" />
        {summary}
      </summary>
      <div className="pt-1">{children}</div>
    </details>
  );
}
