import { type Handler, route } from "@/app/_server/route";
import { listFirings } from "@/lib/features/rules/views";

export const GET: Handler = route(listFirings);
