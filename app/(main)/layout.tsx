import type { ReactNode } from "react";
import { NotificationProvider } from "@/app/_notifications/provider";
import { load, requireUser } from "@/app/_server/page";
import { LiveProvider } from "@/app/_ui/live";
import { Shell } from "@/app/_ui/shell";
import { listAgents } from "@/lib/core/agents/agents";
import { listAgentsWithNews } from "@/lib/core/conversations/unread";
import { countNeeds } from "@/lib/core/needs/needs";

export default async function MainLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  const { ctx, user } = await requireUser();
  const news = await load(listAgentsWithNews);
  const agents = (await load(listAgents)).reverse().map(({ id, name }) => ({ id, name, news: news.includes(id) }));
  const needCount = await load(countNeeds);
  return (
    <LiveProvider>
      <Shell agents={agents} needCount={needCount} userName={user.name} demo={ctx.config.demo}>
        <NotificationProvider userId={user.id} now={ctx.clock.now().toISOString()} needCount={needCount}>
          {children}
        </NotificationProvider>
      </Shell>
    </LiveProvider>
  );
}
