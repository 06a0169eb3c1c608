import { type Handler, route } from "@/app/_server/route";
import { getRun } from "@/lib/core/runs/steps";

export const GET: Handler = route(getRun);
