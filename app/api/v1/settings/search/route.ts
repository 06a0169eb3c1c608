import { type Handler, route } from "@/app/_server/route";
import { getSearchSettings, updateSearchSettings } from "@/lib/features/web/search-settings";

export const GET: Handler = route(getSearchSettings);
export const PATCH: Handler = route(updateSearchSettings);
