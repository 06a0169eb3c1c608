import { type Handler, markdownRoute } from "@/app/_server/route";
import { exportTask } from "@/lib/features/tasks/export";

export const GET: Handler = markdownRoute(exportTask);
