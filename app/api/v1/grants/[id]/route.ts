import { type Handler, route } from "@/app/_server/route";
import { revokeGrant } from "@/lib/core/agents/grants";

export const DELETE: Handler = route(revokeGrant);
