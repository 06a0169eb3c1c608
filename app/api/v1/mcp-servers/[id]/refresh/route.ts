import { type Handler, route } from "@/app/_server/route";
import { refreshMcpServer } from "@/lib/features/extensions/mcp/operations";

export const POST: Handler = route(refreshMcpServer);
