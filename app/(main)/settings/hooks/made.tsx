"use client";

import { createContext, type ReactNode, use } from "react";
import { type Handover, useHandover } from "@/app/_ui/use-handover";
import type { SavedHook } from "@/lib/features/extensions/hooks/operations";

const Context = createContext<Handover<SavedHook>>([null, () => {}]);

/** Carries a saved hook to its page, with the secret that nothing shows again. */
export function MadeProvider({ children }: { children: ReactNode }): ReactNode {
  return <Context value={useHandover<SavedHook>(({ id }) => `/settings/hooks/${id}`)}>{children}</Context>;
}

export function useMade(): Handover<SavedHook> {
  return use(Context);
}
