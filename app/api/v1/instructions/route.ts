import { type Handler, route } from "@/app/_server/route";
import { getInstructions, updateInstructions } from "@/lib/features/projects/instructions";

export const GET: Handler = route(getInstructions);
export const PUT: Handler = route(updateInstructions);
