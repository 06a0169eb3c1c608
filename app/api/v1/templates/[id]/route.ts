import { type Handler, route } from "@/app/_server/route";
import { deleteTemplate, getTemplate, updateTemplate } from "@/lib/features/extensions/templates/operations";

export const GET: Handler = route(getTemplate);
export const PATCH: Handler = route(updateTemplate);
export const DELETE: Handler = route(deleteTemplate);
