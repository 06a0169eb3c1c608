import { type Handler, route } from "@/app/_server/route";
import { listHookCalls } from "@/lib/features/extensions/hooks/views";

export const GET: Handler = route(listHookCalls);
