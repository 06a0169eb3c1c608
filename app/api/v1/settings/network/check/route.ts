import { type Handler, route } from "@/app/_server/route";
import { checkNetwork } from "@/lib/core/accounts/network";

export const POST: Handler = route(checkNetwork);
