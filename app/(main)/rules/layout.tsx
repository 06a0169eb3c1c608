import type { ReactNode } from "react";
import { SavedProvider } from "./saved";

export default function RulesLayout({ children }: { children: ReactNode }): ReactNode {
  return <SavedProvider>{children}</SavedProvider>;
}
