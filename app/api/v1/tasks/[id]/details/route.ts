import { type Handler, route } from "@/app/_server/route";
import { getTaskDetails } from "@/lib/features/tasks/views";

export const GET: Handler = route(getTaskDetails);
