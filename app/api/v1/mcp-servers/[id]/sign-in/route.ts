import { type Handler, route } from "@/app/_server/route";
import { endMcpAccess, startMcpSignIn } from "@/lib/features/extensions/mcp/sign-in";

export const POST: Handler = route(startMcpSignIn);
export const DELETE: Handler = route(endMcpAccess);
