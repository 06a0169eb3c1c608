import { type Handler, route } from "@/app/_server/route";
import { getWorkdays, setWorkdays } from "@/lib/features/rules/workdays";

export const GET: Handler = route(getWorkdays);
export const PATCH: Handler = route(setWorkdays);
