import { type Handler, route } from "@/app/_server/route";
import { createToken, listTokens } from "@/lib/core/accounts/tokens";

export const GET: Handler = route(listTokens);
export const POST: Handler = route(createToken, { status: 201, shownOnce: "token" });
