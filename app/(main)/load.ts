import { getTranslations } from "next-intl/server";
import { load } from "@/app/_server/page";
import { WEB } from "@/lib/adapters/channels/web";
import { type Agent, listAgents } from "@/lib/core/agents/agents";
import { listProviders, type Provider } from "@/lib/core/agents/providers";
import { listConversations } from "@/lib/core/conversations/conversations";
import { listTools } from "@/lib/core/runs/toolbox";
import { type ChannelKind, type ChannelView, listChannelKinds, listChannels } from "@/lib/features/channels/views";

/** The default one first: one's own before the owner's, and the environment's before the oldest. */
export async function loadProviders(): Promise<Provider[]> {
  const providers = await load(listProviders, { limit: 200 });
  return providers
    .reverse()
    .sort((a, b) => Number(a.borrowed) - Number(b.borrowed) || Number(b.fromEnv) - Number(a.fromEnv));
}

/** Oldest first, as in the sidebar. */
export async function loadAgents(): Promise<Agent[]> {
  return (await load(listAgents)).reverse();
}

/** Two kinds of run may each have a tool of one name, and a list names both. An MCP server is one entry, `mcp_<server>_*`. */
export async function loadToolNames(): Promise<string[]> {
  return [...new Set((await load(listTools)).map(({ name }) => name.replace(/^(mcp_[^_]+_).*/, "$1*")))];
}

export function loadKinds(): Promise<ChannelKind[]> {
  return load(listChannelKinds);
}

export function loadChannels(): Promise<ChannelView[]> {
  return load(listChannels, { limit: 200 });
}

/** Names a conversation by its service, and by the person or group there. */
export async function loadPlaceNamer(): Promise<(place: { channel: string; title: string }) => string> {
  const [t, kinds] = await Promise.all([getTranslations("channels"), loadKinds()]);
  return ({ channel, title }) => {
    if (channel === WEB) return title ? `${t("webChat")} · ${title}` : t("webChat");
    const service = kinds.find(({ kind }) => kind === channel)?.name ?? channel;
    return title ? `${service} · ${title}` : service;
  };
}

export type Conversation = {
  id: string;
  agentId: string;
  web: boolean;
  closed: boolean;
  name: string;
  limit: string | null;
};

/** Oldest first, and named ones after the rest. */
export async function loadConversations(): Promise<Conversation[]> {
  const [t, nameOf, usual, latest] = await Promise.all([
    getTranslations("channels"),
    loadPlaceNamer(),
    load(listConversations, { limit: 200 }),
    load(listConversations, { limit: 200, named: true }),
  ]);
  // However many the web has, they must not crowd out the chat apps or an agent's main one.
  const named = latest.filter(({ id, title }) => title && !usual.some((each) => each.id === id));
  return [...usual.reverse(), ...named.reverse()].map((row) => {
    const { id, agentId, channel, group, closed } = row;
    const place = group ? t("group", { place: nameOf(row) }) : nameOf(row);
    const name = closed ? t("closed", { place }) : place;
    return { id, agentId, web: channel === WEB, closed, name, limit: closed ? null : row.limit };
  });
}
