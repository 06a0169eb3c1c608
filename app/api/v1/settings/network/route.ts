import { type Handler, route } from "@/app/_server/route";
import { getNetwork, updateNetwork } from "@/lib/core/accounts/network";

export const GET: Handler = route(getNetwork);
export const PATCH: Handler = route(updateNetwork);
