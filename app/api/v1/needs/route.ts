import { type Handler, route } from "@/app/_server/route";
import { listNeeds } from "@/lib/core/needs/needs";

export const GET: Handler = route(listNeeds);
