import { type Handler, route } from "@/app/_server/route";
import { changeConversation, getConversation } from "@/lib/core/conversations/named";
import { deleteConversation } from "@/lib/features/chat/conversations/delete";

export const GET: Handler = route(getConversation);
export const PATCH: Handler = route(changeConversation);
export const DELETE: Handler = route(deleteConversation);
