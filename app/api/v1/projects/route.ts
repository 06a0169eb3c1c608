import { type Handler, route } from "@/app/_server/route";
import { createProject, listProjects } from "@/lib/features/projects/projects";

export const GET: Handler = route(listProjects);
export const POST: Handler = route(createProject);
