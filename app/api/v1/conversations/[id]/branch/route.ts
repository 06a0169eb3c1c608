import { type Handler, route } from "@/app/_server/route";
import { branchConversation } from "@/lib/features/chat/conversations/open";

export const POST: Handler = route(branchConversation);
