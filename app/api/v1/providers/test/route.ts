import { type Handler, route } from "@/app/_server/route";
import { testProvider } from "@/lib/core/runs/test-provider";

export const POST: Handler = route(testProvider);
