import type { ReactNode } from "react";
import { MadeProvider } from "./made";

export default function HooksLayout({ children }: { children: ReactNode }): ReactNode {
  return <MadeProvider>{children}</MadeProvider>;
}
