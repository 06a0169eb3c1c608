import { type Handler, route } from "@/app/_server/route";
import { updateTask } from "@/lib/features/tasks/operations";
import { getTask } from "@/lib/features/tasks/views";

export const GET: Handler = route(getTask);
export const PATCH: Handler = route(updateTask);
