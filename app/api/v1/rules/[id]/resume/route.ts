import { type Handler, route } from "@/app/_server/route";
import { resumeRule } from "@/lib/features/rules/operations";

export const POST: Handler = route(resumeRule);
