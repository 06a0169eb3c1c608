import type { ReactNode } from "react";

export function Key({ children }: { children: ReactNode }): ReactNode {
  return (
    <kbd className="inline-block min-w-5 rounded-md bg-raised px-1.5 text-center font-sans text-xs font-normal text-muted shadow-lift">
      {children}
    </kbd>
  );
}
