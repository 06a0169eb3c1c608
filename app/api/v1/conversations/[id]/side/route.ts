import { type Handler, route } from "@/app/_server/route";
import { openSideChat } from "@/lib/features/chat/conversations/open";

export const POST: Handler = route(openSideChat);
