import { type Handler, route } from "@/app/_server/route";
import { getMcpForm } from "@/lib/features/extensions/mcp/needs";

export const GET: Handler = route(getMcpForm);
