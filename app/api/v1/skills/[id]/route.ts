import { type Handler, route } from "@/app/_server/route";
import { deleteSkill, getSkill, updateSkill } from "@/lib/features/extensions/skills/operations";

export const GET: Handler = route(getSkill);
export const PATCH: Handler = route(updateSkill);
export const DELETE: Handler = route(deleteSkill);
