import { type Handler, route } from "@/app/_server/route";
import { getContext } from "@/lib/features/chat/context";

export const GET: Handler = route(getContext);
