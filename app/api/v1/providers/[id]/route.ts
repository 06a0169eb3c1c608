import { type Handler, route } from "@/app/_server/route";
import { deleteProvider, updateProvider } from "@/lib/core/agents/providers";

export const PATCH: Handler = route(updateProvider);
export const DELETE: Handler = route(deleteProvider);
