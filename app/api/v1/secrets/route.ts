import { type Handler, route } from "@/app/_server/route";
import { listSecrets, saveSecret } from "@/lib/features/web/secrets";

export const GET: Handler = route(listSecrets);
export const POST: Handler = route(saveSecret);
