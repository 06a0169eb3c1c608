import { type Handler, route } from "@/app/_server/route";
import { deleteSecret } from "@/lib/features/web/secrets";

export const DELETE: Handler = route(deleteSecret);
