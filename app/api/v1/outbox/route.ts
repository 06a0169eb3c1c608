import { type Handler, route } from "@/app/_server/route";
import { listOutbox } from "@/lib/core/outbox/outbox";

export const GET: Handler = route(listOutbox);
