import { type Handler, route } from "@/app/_server/route";
import { grantAgentFolder, listAgentGrants } from "@/lib/core/agents/grants";

export const GET: Handler = route(listAgentGrants);
export const POST: Handler = route(grantAgentFolder);
