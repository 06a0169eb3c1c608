import { type Handler, markdownRoute } from "@/app/_server/route";
import { exportRule } from "@/lib/features/rules/export";

export const GET: Handler = markdownRoute(exportRule);
