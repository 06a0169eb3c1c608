import { type Handler, route } from "@/app/_server/route";
import { deleteRule, updateRule } from "@/lib/features/rules/operations";
import { getRule } from "@/lib/features/rules/views";

export const GET: Handler = route(getRule);
export const PATCH: Handler = route(updateRule);
export const DELETE: Handler = route(deleteRule);
