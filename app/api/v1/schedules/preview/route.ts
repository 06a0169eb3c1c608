import { type Handler, route } from "@/app/_server/route";
import { previewSchedule } from "@/lib/features/rules/preview";

export const POST: Handler = route(previewSchedule);
