import { type Handler, route } from "@/app/_server/route";
import { testSearch } from "@/lib/features/web/search-settings";

export const POST: Handler = route(testSearch);
