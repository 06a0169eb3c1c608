import { type Handler, route } from "@/app/_server/route";
import { previewPages } from "@/lib/features/rules/pages";

export const POST: Handler = route(previewPages);
