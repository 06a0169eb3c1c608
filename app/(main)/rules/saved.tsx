"use client";

import { usePathname } from "next/navigation";
import { createContext, type ReactNode, use, useState } from "react";
import type { Confirmed } from "@/lib/features/rules/operations";

/** `runError` says why a rule that was saved to be run now was not run. */
type Outcome = Confirmed & { runError?: string };
type Handover = [Outcome | null, (outcome: Outcome) => void];

const Context = createContext<Handover>([null, () => {}]);

/** Carries what the editor was told to the rule's page, and forgets it when that page is left. */
export function SavedProvider({ children }: { children: ReactNode }): ReactNode {
  const pathname = usePathname();
  const [saved, setSaved] = useState<Outcome | null>(null);
  const [seen, setSeen] = useState(pathname);
  if (seen !== pathname) {
    setSeen(pathname);
    if (pathname !== `/rules/${saved?.id}`) setSaved(null);
  }
  return <Context value={[saved, setSaved]}>{children}</Context>;
}

export function useSaved(): Handover {
  return use(Context);
}
