import { type Handler, route } from "@/app/_server/route";
import { createRule } from "@/lib/features/rules/operations";
import { listRules } from "@/lib/features/rules/views";

export const GET: Handler = route(listRules);
export const POST: Handler = route(createRule);
