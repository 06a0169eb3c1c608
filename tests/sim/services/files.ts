import type { Files } from "@/lib/platform/files/port";
import type { Visit, World } from "../world";
import type { Effect } from "./site";

/** The storage port in memory, shared by all processes. */
export function createStorage(world: World) {
  const stored = new Map<string, { bytes: Buffer; modifiedAt: Date }>();
  /** Folders that were removed while they held something. */
  const removals: Effect[] = [];
  const under = (folder: string) => [...stored.keys()].filter((path) => path.startsWith(`${folder}/`)).sort();
  const put = (path: string, content: Uint8Array | string) =>
    void stored.set(path, { bytes: Buffer.from(content), modifiedAt: new Date(world.now) });

  function infoOf(path: string) {
    const file = stored.get(path);
    return file ? { path, size: file.bytes.length, modifiedAt: file.modifiedAt } : null;
  }

  const filesFor = (visit: Visit): Files => ({
    read: async (path) => stored.get(path)?.bytes ?? null,
    stat: async (path) => infoOf(path),
    list: async (folder) =>
      under(folder).flatMap((path) => {
        const info = infoOf(path);
        return info ? { ...info, path: path.slice(folder.length + 1) } : [];
      }),
    write: (path, content) => world.wait(visit, `write ${path}`, () => put(path, content)),
    swap: (path, expected, content) =>
      world.wait(visit, `swap ${path}`, () => {
        const same = stored.get(path)?.bytes.equals(expected) ?? false;
        if (same) put(path, content);
        return same;
      }),
    remove: (path) =>
      world.wait(visit, `remove ${path}`, () => {
        if (under(path).length > 0)
          removals.push({ step: world.step, visit, url: path, body: path.split("/").at(-1) ?? "" });
        for (const each of [path, ...under(path)]) stored.delete(each);
      }),
  });

  return { removals, filesFor };
}
