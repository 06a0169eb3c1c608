import type { ReactNode } from "react";
import { cx } from "./cx";

const SIZES = { sm: "size-6 text-[0.6875rem]", md: "size-8 text-xs", lg: "size-14 text-xl" };

/** An agent's initial. Hidden from screen readers, so show the name beside it. */
export function Avatar({ name, size = "md" }: { name: string; size?: keyof typeof SIZES }): ReactNode {
  const [initial = ""] = name.trim();
  return (
    <span
      aria-hidden
      className={cx(
        "inline-flex shrink-0 items-center justify-center rounded-full bg-accent-soft leading-none font-semibold text-accent uppercase select-none",
        SIZES[size],
      )}
    >
      {initial}
    </span>
  );
}
