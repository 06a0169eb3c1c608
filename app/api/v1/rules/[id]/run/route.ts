import { type Handler, route } from "@/app/_server/route";
import { runRule } from "@/lib/features/rules/operations";

export const POST: Handler = route(runRule);
