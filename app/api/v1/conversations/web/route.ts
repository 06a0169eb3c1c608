import { type Handler, route } from "@/app/_server/route";
import { listWebConversations } from "@/lib/core/conversations/list";

export const GET: Handler = route(listWebConversations);
