import { accessSync, constants, existsSync, statSync } from "node:fs";
import { dirname } from "node:path";

/** Whether this folder could be made and written. It writes nothing to find out. */
export function isWritable(folder: string): boolean {
  if (!existsSync(folder) && dirname(folder) !== folder) return isWritable(dirname(folder));
  try {
    accessSync(folder, constants.W_OK);
    return statSync(folder).isDirectory();
  } catch {
    return false;
  }
}
