import type { ReactNode } from "react";

/** One stroke that goes out and comes back, and makes an "e". */
export function Logo({ className }: { className: string }): ReactNode {
  return (
    <svg viewBox="0 0 32 32" aria-hidden="true" className={className}>
      <rect width="32" height="32" rx="9" className="fill-accent" />
      <path
        d="M8 16.5h11.5a4 4 0 0 0 4-4c0-2.6-2.7-4.5-6-4.5-4.5 0-7 4-7 8.5S13 24 17 24c2.2 0 4-.8 5.5-2.2"
        strokeWidth="2.6"
        strokeLinecap="round"
        strokeLinejoin="round"
        className="fill-none stroke-on-accent"
      />
    </svg>
  );
}
