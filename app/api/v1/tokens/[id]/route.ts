import { type Handler, route } from "@/app/_server/route";
import { revokeToken } from "@/lib/core/accounts/tokens";

export const DELETE: Handler = route(revokeToken);
