import { constants, type Stats } from "node:fs";
import { lstat, mkdir, open, readdir, rename, rm } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { Refusal } from "../errors";
import { newId } from "../ids";
import { inside, quoted } from "./paths";
import type { FileInfo, Files } from "./port";

/** A write in progress, or one that a crash cut short. */
const PARTIAL = /^\.errand-[a-z0-9]{16}\.partial$/;

function codeOf(error: unknown): string {
  return (error as NodeJS.ErrnoException).code ?? "";
}

function nullIfMissing(error: unknown): null {
  if (["ENOENT", "ENOTDIR"].includes(codeOf(error))) return null;
  throw error;
}

function conflict(name: string, en: string, zh: string): Refusal {
  return new Refusal("conflict", `${quoted(name)} ${en} Use another name.`, `${quoted(name)} ${zh}请换一个名称。`);
}

/** What has this name, unless it is a link. */
async function look(place: string): Promise<Stats | null> {
  const stats = await lstat(place).catch(nullIfMissing);
  if (!stats?.isSymbolicLink()) return stats;
  const name = quoted(basename(place));
  throw new Refusal(
    "forbidden",
    `${name} is a symbolic link, which is never followed.`,
    `${name} 是符号链接，不能访问。`,
  );
}

/** Walks down from the root, so that a link at any level is seen. */
async function locate(root: string, path: string): Promise<{ place: string; stats: Stats | null }> {
  let place = root;
  let stats: Stats | null = null;
  for (const name of inside("", path).split("/")) {
    place = join(place, name);
    stats = place === root ? null : await look(place);
  }
  return { place, stats };
}

/** Makes a new or renamed entry survive a power cut. Windows and some network disks cannot. */
async function syncFolder(folder: string): Promise<void> {
  try {
    const handle = await open(folder, "r");
    await handle.sync().finally(() => handle.close());
  } catch (error) {
    if (!["EISDIR", "EPERM", "EINVAL", "ENOTSUP"].includes(codeOf(error))) throw error;
  }
}

async function makeFolders(root: string, names: string[]): Promise<void> {
  await mkdir(root, { recursive: true, mode: 0o700 });
  let place = root;
  for (const name of names) {
    place = join(place, name);
    const stats = await look(place);
    if (stats?.isDirectory()) continue;
    if (stats) throw conflict(name, "is a file, so it cannot also be a folder.", "是文件，不能同时用作文件夹。");
    await mkdir(place, { recursive: true });
    await syncFolder(dirname(place));
  }
}

async function replace(place: string, content: Uint8Array | string, mode: number | undefined): Promise<void> {
  const partial = join(dirname(place), `.errand-${newId()}.partial`);
  try {
    const handle = await open(partial, "wx", mode);
    try {
      await handle.writeFile(content);
      await handle.sync();
    } finally {
      await handle.close();
    }
    await rename(partial, place);
  } catch (error) {
    await rm(partial, { force: true });
    throw error;
  }
  await syncFolder(dirname(place));
}

async function walk(folder: string, prefix = ""): Promise<FileInfo[]> {
  const names = (await readdir(folder).catch(nullIfMissing)) ?? [];
  const found = await Promise.all(
    names.map(async (name) => {
      const stats = await lstat(join(folder, name)).catch(nullIfMissing);
      if (stats?.isDirectory()) return walk(join(folder, name), `${prefix}${name}/`);
      if (!stats?.isFile() || PARTIAL.test(name)) return [];
      return [{ path: `${prefix}${name}`, size: stats.size, modifiedAt: stats.mtime }];
    }),
  );
  return found.flat();
}

/** The storage port on a folder of this machine. */
export function localFiles(folder: string): Files {
  const root = resolve(folder);
  return {
    async read(path) {
      const { place, stats } = await locate(root, path);
      if (!stats?.isFile()) return null;
      const handle = await open(place, constants.O_RDONLY | constants.O_NOFOLLOW).catch(nullIfMissing);
      return handle ? handle.readFile().finally(() => handle.close()) : null;
    },

    async write(path, content) {
      const { place, stats } = await locate(root, path);
      if (place === root || (stats?.isDirectory() && (await walk(place)).length > 0)) {
        throw conflict(
          path.split("/").at(-1) ?? "",
          "is a folder, so it cannot also be a file.",
          "是文件夹，不能同时用作文件。",
        );
      }
      // A folder that holds no file does not exist, as far as the port knows.
      if (stats?.isDirectory()) await rm(place, { recursive: true, force: true });
      await makeFolders(root, inside("", path).split("/").slice(0, -1));
      await replace(place, content, stats?.isFile() ? stats.mode & 0o777 : undefined);
    },

    async stat(path) {
      const { stats } = await locate(root, path);
      return stats?.isFile() ? { path: inside("", path), size: stats.size, modifiedAt: stats.mtime } : null;
    },

    async list(path) {
      const { place } = await locate(root, path);
      return (await walk(place)).sort((a, b) => (a.path < b.path ? -1 : 1));
    },

    async remove(path) {
      const { place, stats } = await locate(root, path);
      if (place === root) throw new Refusal("invalid_input", "Name what to remove.", "请指明要删除的内容。");
      if (stats) await rm(place, { recursive: true, force: true });
    },
  };
}
