import { type Handler, route } from "@/app/_server/route";
import { getRunOptions, updateRunOptions } from "@/lib/features/projects/conversations";

export const GET: Handler = route(getRunOptions);
export const PATCH: Handler = route(updateRunOptions);
