import { type Handler, route } from "@/app/_server/route";
import { compactConversation } from "@/lib/features/chat/compact";

export const POST: Handler = route(compactConversation);
