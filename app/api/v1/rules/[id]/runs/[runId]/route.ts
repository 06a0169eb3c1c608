import { type Handler, route } from "@/app/_server/route";
import { getFiring } from "@/lib/features/rules/views";

export const GET: Handler = route(getFiring);
