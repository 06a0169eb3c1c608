import { type Handler, route } from "@/app/_server/route";
import { listConversations } from "@/lib/core/conversations/conversations";
import { openConversation } from "@/lib/features/chat/conversations/open";

export const GET: Handler = route(listConversations);
export const POST: Handler = route(openConversation);
