import { type Handler, route } from "@/app/_server/route";
import { estimateRule } from "@/lib/features/rules/preview";

export const POST: Handler = route(estimateRule);
