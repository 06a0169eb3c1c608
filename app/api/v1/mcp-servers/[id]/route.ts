import { type Handler, route } from "@/app/_server/route";
import { deleteMcpServer, updateMcpServer } from "@/lib/features/extensions/mcp/operations";
import { getMcpServer } from "@/lib/features/extensions/mcp/views";

export const GET: Handler = route(getMcpServer);
export const PATCH: Handler = route(updateMcpServer);
export const DELETE: Handler = route(deleteMcpServer);
