import { posix } from "node:path";
import type { BufferEncoding, FileContent, FsStat, IFileSystem } from "just-bash";
import type { Ask } from "@/lib/platform/apart";
import { inside } from "@/lib/platform/files/paths";
import { JUST_BASH } from "../limits";
import { SKILLS } from "../place";
import { contentOf, entriesOf, type File, type Folder, isFolder, type Node, newFolder } from "./tree";

/** just-bash tells errors apart by these words. */
const ERRORS = {
  ENOENT: "no such file or directory",
  ENOTDIR: "not a directory",
  EISDIR: "illegal operation on a directory",
  EEXIST: "file already exists",
  ENOTEMPTY: "directory not empty",
  EROFS: "read-only file system",
  EINVAL: "invalid argument",
  EFBIG: `file too large (${JUST_BASH.fileMb} MB at most)`,
  EPERM: "this shell has no links",
};
const NULL = "/dev/null";

type Encoded = BufferEncoding | { encoding?: BufferEncoding | null } | undefined;
type Slot = { entries: Folder["entries"]; name: string; node?: Node };

function failure(code: keyof typeof ERRORS, path: string): Error {
  return Object.assign(new Error(`${code}: ${ERRORS[code]}, '${path}'`), { code });
}

const encodingOf = (given: Encoded): BufferEncoding => (typeof given === "string" ? given : given?.encoding) ?? "utf8";
const bytesOf = (content: FileContent, given: Encoded): Uint8Array =>
  typeof content === "string" ? Buffer.from(content, encodingOf(given)) : content;
const namesOf = (path: string): string[] => posix.resolve("/", path).split("/").filter(Boolean);

/** just-bash's file system: the working folder at /work, a /tmp that is never saved, and any skills. */
export function treeFs(work: Folder, ask: Ask, skills = false): IFileSystem {
  const dev = newFolder([["null", { size: 0, mtime: new Date(), content: new Uint8Array() }]]);
  const top = newFolder([
    ["work", work],
    ["tmp", newFolder()],
    ["dev", dev],
  ]);
  if (skills) top.entries.set(SKILLS.slice(1), { ...newFolder(), root: { path: SKILLS, writable: false } });

  async function find(path: string): Promise<Node | undefined> {
    let node: Node | undefined = top;
    for (const name of namesOf(path)) node = isFolder(node) ? (await entriesOf(node, ask)).get(name) : undefined;
    return node;
  }

  async function need(path: string): Promise<Node> {
    return (await find(path)) ?? Promise.reject(failure("ENOENT", path));
  }

  /** The place of something that is about to change. */
  async function slot(path: string, makeFolders = false): Promise<Slot> {
    const names = namesOf(path);
    if (names[0] === "work") inside("", names.slice(1).join("/"));
    const name = names.pop() ?? "";
    let [folder, writable] = [top, false];
    for (const step of names) {
      const entries = await entriesOf(folder, ask);
      // What is written to a folder that is not granted must not seem to have arrived.
      const ungranted = folder === work && step.startsWith("@");
      if (makeFolders && writable && !ungranted && !entries.has(step))
        entries.set(step, { ...newFolder(), kept: true });
      const next = entries.get(step);
      if (!isFolder(next)) throw failure(next ? "ENOTDIR" : "ENOENT", path);
      writable = next.root?.writable ?? (writable || (folder === top && step !== "work"));
      folder = next;
    }
    const entries = await entriesOf(folder, ask);
    const node = entries.get(name);
    if (!writable || (isFolder(node) && node.root)) throw failure("EROFS", path);
    return { entries, name, node };
  }

  async function read(path: string): Promise<Uint8Array> {
    const node = await need(path);
    if (isFolder(node)) throw failure("EISDIR", path);
    return contentOf(node, ask);
  }

  async function write(path: string, added: Uint8Array, append: boolean): Promise<void> {
    if (path === NULL) return;
    const { entries, name, node } = await slot(path, true);
    if (isFolder(node)) throw failure("EISDIR", path);
    const content = append && node ? Buffer.concat([await contentOf(node, ask), added]) : added;
    if (content.length > JUST_BASH.fileMb * 2 ** 20) throw failure("EFBIG", path);
    entries.set(name, { size: content.length, mtime: new Date(), mode: node?.mode, content });
  }

  async function copy(from: string, to: string): Promise<void> {
    const node = await need(from);
    if (!isFolder(node)) {
      const { entries, name, node: old } = await slot(to, true);
      if (isFolder(old)) throw failure("EISDIR", to);
      entries.set(name, { ...node } satisfies File);
      return;
    }
    if (`${posix.resolve(to)}/`.startsWith(`${posix.resolve(from)}/`)) throw failure("EINVAL", to);
    await fs.mkdir(to, { recursive: true });
    for (const name of [...(await entriesOf(node, ask)).keys()]) await copy(`${from}/${name}`, `${to}/${name}`);
  }

  async function stat(path: string): Promise<FsStat> {
    const node = await need(path);
    const kind = { isFile: !isFolder(node), isDirectory: isFolder(node), isSymbolicLink: false };
    // The storage port keeps no modes, so that any script may be run.
    const { size = 0, mtime = new Date(), mode = 0o755 } = isFolder(node) ? {} : node;
    return { ...kind, size, mtime, mode, identity: posix.resolve("/", path) };
  }

  function pathsIn(folder: Folder, at: string): string[] {
    return [...folder.entries].flatMap(([name, node]) => [
      `${at}/${name}`,
      ...(isFolder(node) ? pathsIn(node, `${at}/${name}`) : []),
    ]);
  }

  const fs: IFileSystem = {
    readFile: async (path, encoding) => Buffer.from(await read(path)).toString(encodingOf(encoding)),
    readFileBuffer: read,
    writeFile: (path, content, encoding) => write(path, bytesOf(content, encoding), false),
    appendFile: (path, content, encoding) => write(path, bytesOf(content, encoding), true),
    exists: async (path) => (await find(path)) !== undefined,
    stat,
    lstat: stat,
    async mkdir(path, { recursive = false } = {}) {
      if (recursive && isFolder(await find(path))) return;
      const { entries, name, node } = await slot(path, recursive);
      if (node) throw failure("EEXIST", path);
      entries.set(name, { ...newFolder(), kept: true });
    },
    async createExclusive(path, { directory }) {
      if (await find(path)) throw failure("EEXIST", path);
      await (directory ? fs.mkdir(path) : write(path, new Uint8Array(), false));
    },
    async readdir(path) {
      const node = await need(path);
      if (!isFolder(node)) throw failure("ENOTDIR", path);
      return [...(await entriesOf(node, ask)).keys()].sort();
    },
    async rm(path, { recursive = false, force = false } = {}) {
      if (force && !(await find(path))) return;
      const { entries, name, node } = await slot(path);
      if (!node) throw failure("ENOENT", path);
      if (isFolder(node) && node.entries.size > 0 && !recursive) throw failure("ENOTEMPTY", path);
      entries.delete(name);
    },
    async cp(from, to, { recursive = false } = {}) {
      if (!recursive && isFolder(await need(from))) throw failure("EISDIR", from);
      await copy(from, to);
    },
    async mv(from, to) {
      if (posix.resolve(from) === posix.resolve(to)) return;
      const { entries, name } = await slot(from);
      await copy(from, to);
      entries.delete(name);
    },
    resolvePath: (base, path) => posix.resolve(base, path),
    getAllPaths: () => pathsIn(top, ""),
    async chmod(path, mode) {
      const node = await need(path);
      if (!isFolder(node)) node.mode = mode;
    },
    symlink: (_target, path) => Promise.reject(failure("EPERM", path)),
    link: (_target, path) => Promise.reject(failure("EPERM", path)),
    readlink: (path) => Promise.reject(failure("EINVAL", path)),
    realpath: (path) => need(path).then(() => posix.resolve("/", path)),
    async utimes(path, _accessed, mtime) {
      const node = await need(path);
      if (!isFolder(node)) node.mtime = mtime;
    },
  };
  return fs;
}
