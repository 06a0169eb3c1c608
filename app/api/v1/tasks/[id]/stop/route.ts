import { type Handler, route } from "@/app/_server/route";
import { stopTask } from "@/lib/features/tasks/operations";

export const POST: Handler = route(stopTask);
