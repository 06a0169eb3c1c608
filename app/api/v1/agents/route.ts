import { type Handler, route } from "@/app/_server/route";
import { createAgent, listAgents } from "@/lib/core/agents/agents";

export const GET: Handler = route(listAgents);
export const POST: Handler = route(createAgent);
