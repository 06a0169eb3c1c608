import { type Handler, route } from "@/app/_server/route";
import { previewTemplate } from "@/lib/features/extensions/templates/operations";

export const POST: Handler = route(previewTemplate);
