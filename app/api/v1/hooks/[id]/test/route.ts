import { type Handler, route } from "@/app/_server/route";
import { tryHook } from "@/lib/features/extensions/hooks/operations";

export const POST: Handler = route(tryHook);
