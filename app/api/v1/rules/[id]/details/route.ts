import { type Handler, route } from "@/app/_server/route";
import { getRuleDetails } from "@/lib/features/rules/views";

export const GET: Handler = route(getRuleDetails);
