import { type Handler, route } from "@/app/_server/route";
import { startTask } from "@/lib/features/tasks/operations";
import { listTasks } from "@/lib/features/tasks/views";

export const GET: Handler = route(listTasks);
export const POST: Handler = route(startTask);
