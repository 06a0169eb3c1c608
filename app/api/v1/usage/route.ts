import { type Handler, route } from "@/app/_server/route";
import { getUsage } from "@/lib/features/usage/usage";

export const GET: Handler = route(getUsage);
