import { type Handler, route } from "@/app/_server/route";
import { getSettings, updateSettings } from "@/lib/core/accounts/settings";

export const GET: Handler = route(getSettings);
export const PATCH: Handler = route(updateSettings);
