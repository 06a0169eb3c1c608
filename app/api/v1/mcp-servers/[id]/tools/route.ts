import { type Handler, route } from "@/app/_server/route";
import { markMcpTools } from "@/lib/features/extensions/mcp/operations";

export const PATCH: Handler = route(markMcpTools);
