import { load } from "@/app/_server/page";
import { type Agent, listAgents } from "@/lib/core/agents/agents";
import { listProviders, type Provider } from "@/lib/core/agents/providers";
import { listConversations } from "@/lib/core/conversations/conversations";
import { listTools } from "@/lib/core/runs/toolbox";

/** The default one first: the environment's, else the oldest. */
export async function loadProviders(): Promise<Provider[]> {
  const providers = await load(listProviders, { limit: 200 });
  return providers.reverse().sort((a, b) => Number(b.fromEnv) - Number(a.fromEnv));
}

/** Oldest first, as in the sidebar. */
export async function loadAgents(): Promise<Agent[]> {
  return (await load(listAgents)).reverse();
}

/** Two kinds of run may each have a tool of one name, and a list names both. */
export async function loadToolNames(): Promise<string[]> {
  return [...new Set((await load(listTools)).map(({ name }) => name))];
}

export type Conversation = { id: string; agentId: string; channel: string };

export function loadConversations(): Promise<Conversation[]> {
  return load(listConversations, { limit: 200 });
}
