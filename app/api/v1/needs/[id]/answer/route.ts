import { type Handler, route } from "@/app/_server/route";
import { answerNeed } from "@/lib/core/needs/needs";

export const POST: Handler = route(answerNeed);
