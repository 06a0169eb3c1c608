import { realpath, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { isAbsolute, join, relative, resolve, sep } from "node:path";
import type { Config } from "../config";
import { Refusal } from "../errors";
import { localFiles } from "./local";
import type { Files } from "./port";

/** Reading these shows a process's environment, and with it the server's secrets. */
const SYSTEM = ["/proc", "/sys", "/dev"];

export function within(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== ".." && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

function refused(en: string, zh: string): Refusal {
  return new Refusal("invalid_input", `path: ${en}`, zh);
}

/** The real path of a folder as a person typed or pasted it. Refuses one through which Errand's own data could be reached. */
export async function grantableFolder(config: Pick<Config, "dataDir" | "lastingDisk">, typed: string): Promise<string> {
  if (!config.lastingDisk)
    throw refused("this server has no lasting disk.", "这台服务器没有持久的磁盘，不能授权文件夹。");
  const path = typed
    .trim()
    .replace(/^["'“](.*)["'”]$/, "$1")
    .replace(/^[~～](?=$|[\\/])/, homedir);
  if (!isAbsolute(path))
    throw refused("give the whole path, such as ~/Documents.", "请填写完整路径，例如 ~/Documents。");
  const real = await realpath(path).catch(() => null);
  if (!real || !(await stat(real)).isDirectory())
    throw refused("the server has no such folder.", "服务器上没有这个文件夹。");
  const data = await realpath(config.dataDir).catch(() => resolve(config.dataDir));
  if ([data, ...SYSTEM].some((kept) => within(kept, real) || within(real, kept))) {
    throw refused(
      "it overlaps Errand's data folder or the system's. Choose a narrower one.",
      "这个文件夹与 Errand 的数据目录或系统目录有重叠，请选一个范围更小的。",
    );
  }
  return real;
}

/** Goes round a write, given the file's real path. */
export type AroundWrite = <T>(path: string, write: () => Promise<T>) => Promise<T>;

/** `folder` is one of this machine or, if `stored`, another of the same port. */
type Mounted = { at: string; folder: string; stored?: boolean };

/** `files`, with other folders at some of its paths. What may be written there is for the verdict to say. */
export function mountedFiles(files: Files, mounts: Mounted[], around?: AroundWrite): Files {
  if (mounts.length === 0) return files;
  const mountOf = (path: string): Mounted | undefined =>
    mounts.find(({ at }) => path === at || path.startsWith(`${at}/`));
  function route(path: string): [Files, string] {
    const mount = mountOf(path);
    if (mount?.stored) return [files, mount.folder + path.slice(mount.at.length)];
    return mount ? [localFiles(mount.folder, { exact: true }), path.slice(mount.at.length + 1)] : [files, path];
  }
  const on = <T>(path: string, use: (port: Files, path: string) => Promise<T>): Promise<T> => use(...route(path));
  const changing: typeof on = (path, use) => {
    const mount = mountOf(path);
    if (!mount || mount.stored || !around) return on(path, use);
    return around(join(mount.folder, path.slice(mount.at.length + 1)), () => on(path, use));
  };
  return {
    onDisk: files.onDisk,
    read: (path) => on(path, (port, place) => port.read(place)),
    write: (path, content) => changing(path, (port, place) => port.write(place, content)),
    swap: (path, expected, content) => changing(path, (port, place) => port.swap(place, expected, content)),
    stat: (path) => on(path, (port, place) => port.stat(place)),
    list: (path) => on(path, (port, place) => port.list(place)),
    remove: (path) => on(path, (port, place) => port.remove(place)),
  };
}
