import { type Handler, route } from "@/app/_server/route";
import { listProviderModels } from "@/lib/core/runs/test-provider";

export const POST: Handler = route(listProviderModels);
