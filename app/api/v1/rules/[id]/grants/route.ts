import { type Handler, route } from "@/app/_server/route";
import { grantRuleFolder, listRuleGrants } from "@/lib/features/rules/grants";

export const GET: Handler = route(listRuleGrants);
export const POST: Handler = route(grantRuleFolder);
