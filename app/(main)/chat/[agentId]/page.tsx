import type { Metadata } from "next";
import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { load } from "@/app/_server/page";
import { addressOf } from "@/app/_ui/address";
import { getAgent, listAgents } from "@/lib/core/agents/agents";
import { listProviders } from "@/lib/core/agents/providers";
import { getTimeline } from "@/lib/features/chat/timeline";
import { getRunOptions } from "@/lib/features/projects/conversations";
import { Chat } from "./chat";
import { extentOf, loadSetting, loadSide, type Query } from "./load";
import { loadShelf } from "./load-shelf";
import { pathOf } from "./shelf";

type Props = {
  params: Promise<{ agentId: string }>;
  searchParams: Promise<Query>;
};

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  return { title: (await load(getAgent, { id: (await params).agentId })).name };
}

export default async function ChatPage({ params, searchParams }: Props): Promise<ReactNode> {
  const { agentId } = await params;
  const query = await searchParams;
  const { reach, count } = extentOf(query);
  const conversationId = typeof query.c === "string" ? query.c.slice(0, 100) : undefined;
  const [setting, timeline, agents, providers] = await Promise.all([
    loadSetting(),
    load(getTimeline, { agentId, conversationId, reach, count }),
    load(listAgents),
    load(listProviders, { limit: 1 }),
  ]);
  // A link to a side chat, or to one of its messages, opens it beside its conversation.
  if (timeline.sideOfId) redirect(addressOf(pathOf({ agentId }), { c: timeline.sideOfId, side: 1, "side-m": reach }));
  return (
    <Chat
      key={timeline.named?.id ?? agentId}
      shelf={await loadShelf(timeline)}
      timeline={timeline}
      agents={agents.map(({ id, name }) => ({ id, name })).reverse()}
      connected={providers.length > 0}
      reach={reach}
      side={await loadSide(timeline, query)}
      options={timeline.conversationId ? await load(getRunOptions, { id: timeline.conversationId }) : null}
      setting={setting}
    />
  );
}
