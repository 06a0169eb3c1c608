import { type Handler, route } from "@/app/_server/route";
import { getSkillFile } from "@/lib/features/extensions/skills/operations";

export const GET: Handler = route(getSkillFile);
