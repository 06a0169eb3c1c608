import { type Handler, route } from "@/app/_server/route";
import { pauseRule } from "@/lib/features/rules/operations";

export const POST: Handler = route(pauseRule);
