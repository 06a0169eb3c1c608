import { type Handler, route } from "@/app/_server/route";
import { retryTask } from "@/lib/features/tasks/operations";

export const POST: Handler = route(retryTask);
