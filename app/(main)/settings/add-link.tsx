import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import { LinkButton } from "@/app/_ui/button";

export function AddLink({ href, children }: { href: string; children: ReactNode }): ReactNode {
  return (
    <LinkButton href={href} className="-mt-4 self-start">
      <Plus />
      {children}
    </LinkButton>
  );
}
