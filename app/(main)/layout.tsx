import type { ReactNode } from "react";
import { load, requireUser } from "@/app/_server/page";
import { LiveProvider } from "@/app/_ui/live";
import { Shell } from "@/app/_ui/shell";
import { listAgents } from "@/lib/core/agents/agents";
import { countNeeds } from "@/lib/core/needs/needs";

export default async function MainLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  const { ctx, user } = await requireUser();
  const agents = (await load(listAgents)).reverse().map(({ id, name }) => ({ id, name }));
  return (
    <LiveProvider>
      <Shell agents={agents} needCount={await load(countNeeds)} userName={user.name} demo={ctx.config.demo}>
        {children}
      </Shell>
    </LiveProvider>
  );
}
