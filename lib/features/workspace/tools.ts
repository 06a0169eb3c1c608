import type { Tool } from "@/lib/core/runs/tool";
import { fileDelete } from "./delete";
import { fileEdit } from "./edit";
import { fileList, fileSearch } from "./find";
import { fileRead } from "./read";
import { fileWrite } from "./write";

export const workspaceTools: Tool[] = [fileRead, fileWrite, fileEdit, fileDelete, fileList, fileSearch];
