import { type Handler, route } from "@/app/_server/route";
import { stopReply } from "@/lib/features/chat/stop";

export const POST: Handler = route(stopReply);
