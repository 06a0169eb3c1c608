import { type Handler, route } from "@/app/_server/route";
import { listMessages } from "@/lib/core/conversations/messages";
import { sendMessage } from "@/lib/features/chat/receive";

export const GET: Handler = route(listMessages);
export const POST: Handler = route(sendMessage);
