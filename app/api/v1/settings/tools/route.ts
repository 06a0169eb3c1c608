import { type Handler, route } from "@/app/_server/route";
import { getToolLists, updateToolLists } from "@/lib/core/agents/tool-lists";

export const GET: Handler = route(getToolLists);
export const PATCH: Handler = route(updateToolLists);
