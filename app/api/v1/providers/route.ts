import { type Handler, route } from "@/app/_server/route";
import { createProvider, listProviders } from "@/lib/core/agents/providers";

export const GET: Handler = route(listProviders);
export const POST: Handler = route(createProvider);
