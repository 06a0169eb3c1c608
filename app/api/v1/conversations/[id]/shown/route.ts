import { type Handler, route } from "@/app/_server/route";
import { markShown } from "@/lib/core/conversations/unread";

export const POST: Handler = route(markShown);
