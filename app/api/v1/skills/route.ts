import { type Handler, route } from "@/app/_server/route";
import { addSkills } from "@/lib/features/extensions/skills/add";
import { listSkills } from "@/lib/features/extensions/skills/operations";

export const GET: Handler = route(listSkills);
export const POST: Handler = route(addSkills, { status: 201 });
