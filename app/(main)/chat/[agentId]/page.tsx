import type { Metadata } from "next";
import type { ReactNode } from "react";
import { load, requireUser } from "@/app/_server/page";
import { getAgent, listAgents } from "@/lib/core/agents/agents";
import { listProviders } from "@/lib/core/agents/providers";
import { listConversations } from "@/lib/core/conversations/conversations";
import { MESSAGE_LIMIT } from "@/lib/core/conversations/messages";
import { getTimeline } from "@/lib/features/chat/timeline";
import { Chat } from "./chat";

const PAGE_SIZE = 40;

type Props = {
  params: Promise<{ agentId: string }>;
  searchParams: Promise<{ c?: string | string[]; m?: string | string[]; count?: string | string[] }>;
};

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  return { title: (await load(getAgent, { id: (await params).agentId })).name };
}

export default async function ChatPage({ params, searchParams }: Props): Promise<ReactNode> {
  const { agentId } = await params;
  const { user } = await requireUser();
  const { c, m, count } = await searchParams;
  const reach = typeof m === "string" ? m.slice(0, 100) : undefined;
  const conversationId = typeof c === "string" ? c.slice(0, 100) : undefined;
  const [timeline, agents, providers, conversations] = await Promise.all([
    load(getTimeline, {
      agentId,
      conversationId,
      reach,
      count: /^[1-9]\d{0,5}$/.test(String(count)) ? count : PAGE_SIZE,
    }),
    load(listAgents),
    load(listProviders, { limit: 1 }),
    load(listConversations, { limit: 200, named: true }),
  ]);
  return (
    <Chat
      key={timeline.named?.id ?? agentId}
      named={conversations.filter((each) => each.agentId === agentId && each.name && each.title)}
      timeline={timeline}
      agents={agents.map(({ id, name }) => ({ id, name })).reverse()}
      connected={providers.length > 0}
      reach={reach}
      setting={{ userId: user.id, pageSize: PAGE_SIZE, longest: MESSAGE_LIMIT, templates: [] }}
    />
  );
}
