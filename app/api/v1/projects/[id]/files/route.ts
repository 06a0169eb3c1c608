import { type Handler, route } from "@/app/_server/route";
import { addProjectFile, listProjectFiles, removeProjectFile } from "@/lib/features/projects/files";

export const GET: Handler = route(listProjectFiles);
export const POST: Handler = route(addProjectFile);
export const DELETE: Handler = route(removeProjectFile);
