import { type Handler, route } from "@/app/_server/route";
import { listConversations } from "@/lib/core/conversations/conversations";

export const GET: Handler = route(listConversations);
