import { type Handler, route } from "@/app/_server/route";
import { listTools } from "@/lib/core/runs/toolbox";

export const GET: Handler = route(listTools);
