import { type Handler, route } from "@/app/_server/route";
import { addMcpServer } from "@/lib/features/extensions/mcp/operations";
import { listMcpServers } from "@/lib/features/extensions/mcp/views";

export const GET: Handler = route(listMcpServers);
export const POST: Handler = route(addMcpServer, { status: 201 });
