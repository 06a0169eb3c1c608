import { type Handler, route } from "@/app/_server/route";
import { continueTask } from "@/lib/features/tasks/operations";

export const POST: Handler = route(continueTask);
