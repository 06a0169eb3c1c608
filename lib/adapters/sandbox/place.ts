import { realpath } from "node:fs/promises";
import type { Ctx } from "@/lib/platform/ctx";
import { Refusal } from "@/lib/platform/errors";
import { grantableFolder } from "@/lib/platform/files/mounted";
import { inside } from "@/lib/platform/files/paths";

/** Where a sandbox shows the run's folder. */
export const WORK = "/work";

/** A granted folder, which a sandbox shows as `@name`. A `stored` one's path is of the storage port. */
export type Mount = { name: string; path: string; writable: boolean; stored?: boolean };

/** Where it shows the files of the skills in use, each in a folder of its name, and never to be changed. */
export const SKILLS = "/skills";

/** All that a sandbox sees. Each `folder` is a path of the storage port. */
export type Place = { folder: string; writable: boolean; mounts: Mount[]; skills?: { name: string; folder: string }[] };

/** The storage port's path for one that is relative to the working folder, or lies in a skill's. */
export function storedAt({ folder, skills = [] }: Pick<Place, "folder" | "skills">, path: string): string {
  const skill = skills.find(({ name }) => path.startsWith(`${SKILLS}/${name}/`));
  return skill ? inside(skill.folder, path.slice(`${SKILLS}/${skill.name}/`.length)) : inside(folder, path);
}

/** Those that are still what was granted: one may since have gone, or become a link to somewhere else. */
export async function presentMounts({ config }: Pick<Ctx, "config">, mounts: Mount[]): Promise<Mount[]> {
  const reals = await Promise.all(
    mounts.map(({ path, stored }) => (stored ? path : grantableFolder(config, path).catch(() => null))),
  );
  return mounts.filter(({ path }, index) => reals[index] === path);
}

/** The real path of a folder of the storage port, which is made if need be. */
export async function realFolder({ files }: Pick<Ctx, "files">, folder: string): Promise<string> {
  if (files.onDisk) return files.onDisk(folder);
  throw new Refusal(
    "conflict",
    "Files are kept in the database here, so no real program can reach them.",
    "这里的文件保存在数据库中，系统程序无法访问。",
  );
}

/** Errand's data folder and its checkout, where its settings may be. */
export async function privateFolders({ config }: Pick<Ctx, "config">): Promise<string[]> {
  const found = await Promise.all([config.dataDir, process.cwd()].map((path) => realpath(path).catch(() => null)));
  return found.filter((path) => path !== null);
}
