import { type Handler, route } from "@/app/_server/route";
import { placeConversation } from "@/lib/features/projects/conversations";

export const PUT: Handler = route(placeConversation);
