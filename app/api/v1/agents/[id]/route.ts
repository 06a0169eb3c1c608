import { type Handler, route } from "@/app/_server/route";
import { deleteAgent, getAgent, updateAgent } from "@/lib/core/agents/agents";

export const GET: Handler = route(getAgent);
export const PATCH: Handler = route(updateAgent);
export const DELETE: Handler = route(deleteAgent);
