import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { constants, type FileHandle, open, readdir, readlink, statfs } from "node:fs/promises";
import { constants as system } from "node:os";
import type { Duplex, Readable, Writable } from "node:stream";
import type { Ctx } from "@/lib/platform/ctx";
import { messageOf, Refusal } from "@/lib/platform/errors";
import { bubblewrapArguments, PASSWD, SANDBOX_ENV } from "./bubblewrap";
import { hostEnvironment, tethered } from "./host";
import { FOLDER_MB, type Limit, MEMORY_MB, MOST_PROCESSES, SPARE_DISK_MB } from "./limits";
import { type Place, presentMounts, privateFolders, realFolder, SKILLS, WORK } from "./place";
import { sandboxOf } from "./probe";
import { descendantsOf, killTree, usesMoreThan } from "./tree";

export type Launch = {
  /** On the host only `place.folder` counts, as the working folder. */
  where: "bubblewrap" | "host";
  place: Place;
  argv: string[];
  /** Added to a clean environment. */
  env?: Record<string, string>;
  /** Of the whole tree. It holds on Linux only. */
  memoryMb?: number;
  /** Gives bubblewrap this machine's network, with no address guard. */
  network?: boolean;
  /** More of the system for bubblewrap to show read-only, such as an interpreter outside /usr. */
  readable?: string[];
  /** Two-way pipes, as descriptors 3 and up. Four at most. */
  pipes?: number;
};

/** `code` is 128 and more after a signal, as in a shell. `limit` is the one that it was killed for. */
export type Exit = { code: number; limit?: Limit };

export type Program = {
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
  pipes: Duplex[];
  /** Never rejects. By then its output has been read and its tree is dead. */
  ended: Promise<Exit>;
  /** Kills the whole tree. */
  kill(): void;
};

type Host = Pick<Ctx, "config" | "files" | "residents">;

const WATCH_MS = 250;
/** How long a process that has left the tree may hold the output open. */
const DRAIN_MS = 1_000;

/** Fails if `path` leads anywhere else by the time that it is open. */
async function openFolder(path: string): Promise<FileHandle> {
  const handle = await open(path, constants.O_RDONLY | constants.O_DIRECTORY);
  if ((await readlink(`/proc/self/fd/${handle.fd}`)) === path) return handle;
  await handle.close();
  throw new Refusal("conflict", "A folder was moved or replaced by a link.", "文件夹已被移动或替换为链接。");
}

/** It outlasts the grant, after which nothing must seem to be written there. */
async function makeMountPoint(ctx: Host, path: string): Promise<void> {
  const handle = await openFolder(await realFolder(ctx, path));
  try {
    if ((await readdir(`/proc/self/fd/${handle.fd}`)).length === 0) await handle.chmod(0o555);
  } finally {
    await handle.close();
  }
}

async function started([file = "", ...args]: string[], options: Parameters<typeof spawn>[2]): Promise<ChildProcess> {
  const child = spawn(file, args, { detached: process.platform !== "win32", windowsHide: true, ...options });
  // A pipe breaks when its program ends, which `ended` tells.
  for (const stream of child.stdio ?? []) stream?.on("error", () => {});
  await once(child, "spawn").catch((error: NodeJS.ErrnoException) => {
    const cause = error.code ?? messageOf(error);
    throw new Refusal("conflict", `The program could not start (${cause}).`, `程序无法启动（${cause}）。`);
  });
  return child;
}

const piped = (count: number): "pipe"[] => Array.from({ length: count }, () => "pipe");

async function inBubblewrap(ctx: Host, launch: Launch, folder: string, streams: number): Promise<ChildProcess> {
  const { place, readable = [], network = false, memoryMb = MEMORY_MB } = launch;
  const sandbox = await sandboxOf(ctx);
  if (sandbox.name !== "bubblewrap") throw new Refusal("conflict", sandbox.why.en, sandbox.why["zh-CN"]);
  const hidden = await privateFolders(ctx);
  const mounts = await presentMounts(ctx, place.mounts);
  for (const { name } of mounts) await makeMountPoint(ctx, `${place.folder}/@${name}`);
  const folders = [
    { path: folder, at: WORK, writable: place.writable },
    ...(await Promise.all(
      mounts.map(async ({ name, path, writable, stored }) => ({
        path: stored ? await realFolder(ctx, path) : path,
        at: `${WORK}/@${name}`,
        writable,
      })),
    )),
  ];
  for (const { name, folder } of place.skills ?? [])
    folders.push({ path: await realFolder(ctx, folder), at: `${SKILLS}/${name}`, writable: false });
  const handles: FileHandle[] = [];
  try {
    for (const { path } of folders) handles.push(await openFolder(path));
    const binds = folders.map(({ at, writable }, index) => ({ at, writable, fd: streams + 1 + index }));
    const layout = { binds, readable, hidden, network, memoryMb, passwdFd: streams };
    const child = await started([sandbox.program.path, ...bubblewrapArguments(sandbox.program, layout, launch.argv)], {
      cwd: "/",
      env: { ...SANDBOX_ENV, ...launch.env } as NodeJS.ProcessEnv,
      stdio: [...piped(streams + 1), ...handles.map(({ fd }) => fd)],
    });
    (child.stdio[streams] as Duplex).end(PASSWD).resume();
    return child;
  } finally {
    // Not waited for: the caller must be listening before the program can end.
    for (const handle of handles) void handle.close();
  }
}

function onHost(ctx: Host, { argv, env }: Launch, cwd: string, streams: number): Promise<ChildProcess> {
  const options = { cwd, env: { ...hostEnvironment(ctx.config, process.env), ...env } as NodeJS.ProcessEnv };
  if (process.platform === "win32") return started(argv, { ...options, stdio: piped(streams) });
  return started(tethered(argv, streams), { ...options, stdio: piped(streams + 1) });
}

async function freeMb(folder: string): Promise<number> {
  const disk = await statfs(folder).catch(() => null);
  return disk ? (disk.bavail * disk.bsize) / 2 ** 20 : Number.POSITIVE_INFINITY;
}

/** Starts a program in a run's folder. It dies with this process. Its time and output are the caller's to limit. */
export async function launch(ctx: Host, work: Launch): Promise<Program> {
  const { where, pipes = 0, memoryMb = MEMORY_MB } = work;
  const folder = await realFolder(ctx, work.place.folder);
  // On a disk that is nearly full already, a command must still be able to clear it.
  let measuredAtMb = await freeMb(folder);
  const leastFreeMb = Math.min(SPARE_DISK_MB, measuredAtMb / 2);
  const child = await (where === "host" ? onHost : inBubblewrap)(ctx, work, folder, 3 + pipes);
  const pid = child.pid as number;
  let limit: Limit | undefined;
  let over = false;

  function kill(passed?: Limit): void {
    if (over) return;
    limit ??= passed;
    killTree(pid);
  }
  /** Adding the folder up is slow, so that waits until the disk has lost some room. */
  async function takesTooMuchDisk(): Promise<boolean> {
    const free = await freeMb(folder);
    if (free < leastFreeMb) return true;
    if (where === "host" || free >= measuredAtMb - SPARE_DISK_MB) return false;
    measuredAtMb = free;
    const files = await ctx.files.list(work.place.folder).catch(() => []);
    return files.reduce((sum, { size }) => sum + size, 0) > FOLDER_MB * 2 ** 20;
  }
  // This watches the machine, so it is no matter for the clock.
  const watch = setInterval(async () => {
    const tree = descendantsOf(pid);
    if (tree.length > MOST_PROCESSES) kill("processes");
    else if (usesMoreThan(tree, memoryMb)) kill("memory");
    else if (await takesTooMuchDisk()) kill("disk");
  }, WATCH_MS).unref();

  const ended = new Promise<Exit>((end) => {
    child.once("exit", () => {
      clearInterval(watch);
      if (process.platform !== "win32") kill();
      over = true;
      const drained = setTimeout(() => {
        for (const stream of child.stdio) stream?.destroy();
      }, DRAIN_MS);
      child.once("close", () => clearTimeout(drained));
    });
    child.once("close", (code, signal) => end({ code: code ?? 128 + system.signals[signal ?? "SIGKILL"], limit }));
  });
  const [stdin, stdout, stderr, ...more] = child.stdio as unknown as [Writable, Readable, Readable, ...Duplex[]];
  return { stdin, stdout, stderr, pipes: more.slice(0, pipes), ended, kill: () => kill() };
}
