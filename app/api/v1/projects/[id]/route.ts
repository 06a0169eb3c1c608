import { type Handler, route } from "@/app/_server/route";
import { getProject, updateProject } from "@/lib/features/projects/projects";
import { deleteProject } from "@/lib/features/projects/removal";

export const GET: Handler = route(getProject);
export const PATCH: Handler = route(updateProject);
export const DELETE: Handler = route(deleteProject);
