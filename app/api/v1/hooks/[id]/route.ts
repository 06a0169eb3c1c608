import { type Handler, route } from "@/app/_server/route";
import { deleteHook, updateHook } from "@/lib/features/extensions/hooks/operations";
import { getHook } from "@/lib/features/extensions/hooks/views";

export const GET: Handler = route(getHook);
export const PATCH: Handler = route(updateHook);
export const DELETE: Handler = route(deleteHook);
