import { type Handler, route } from "@/app/_server/route";
import { createTemplate, listTemplates } from "@/lib/features/extensions/templates/operations";

export const GET: Handler = route(listTemplates);
export const POST: Handler = route(createTemplate, { status: 201 });
