import { type Handler, route } from "@/app/_server/route";
import { createHook } from "@/lib/features/extensions/hooks/operations";
import { listHooks } from "@/lib/features/extensions/hooks/views";

export const GET: Handler = route(listHooks);
export const POST: Handler = route(createHook, { status: 201, shownOnce: "secret" });
