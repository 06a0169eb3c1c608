// Locks that the operating system frees when their owner ends, however it ends.
// Plain JavaScript, because the launcher takes one before anything is installed.
import { spawnSync } from "node:child_process";
import { closeSync, constants, mkdirSync, openSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

/** @typedef {"exclusive" | "shared"} Mode */
/** @typedef {() => void} Release */

const RETRY_MS = 100;
const BSD_FLAGS = { exclusive: 0x20 | constants.O_NONBLOCK, shared: 0x10 | constants.O_NONBLOCK };
/** Flags that make `open` itself take the lock: O_EXLOCK and O_SHLOCK, or on Windows a handle that is not shared. */
const OPEN_FLAGS = new Map([
  ["darwin", BSD_FLAGS],
  ["freebsd", BSD_FLAGS],
  ["win32", { exclusive: 0x1000_0000, shared: 0 }],
]).get(process.platform);

/**
 * Node has no flock(2). A lock belongs to the open file, so it stays with this process after the command has ended.
 * @param {number} fd
 * @param {Mode} mode
 */
function flock(fd, mode) {
  const { status, error, stderr } = spawnSync("flock", ["-n", mode === "shared" ? "-s" : "-x", "3"], {
    stdio: ["ignore", "ignore", "pipe", fd],
  });
  if (error) throw new Error("The flock command is missing. Install util-linux.", { cause: error });
  if (status !== 0 && stderr.length > 0) throw new Error(`Could not lock a file: ${stderr.toString().trim()}`);
  return status === 0;
}

/**
 * Null when another holds the lock.
 * @param {string} file
 * @param {Mode} mode
 * @returns {Release | null}
 */
export function tryLock(file, mode = "exclusive") {
  mkdirSync(dirname(file), { recursive: true });
  let fd;
  try {
    fd = openSync(file, constants.O_RDWR | constants.O_CREAT | (OPEN_FLAGS?.[mode] ?? 0));
  } catch (error) {
    if (["EAGAIN", "EBUSY"].includes(Reflect.get(Object(error), "code"))) return null;
    throw error;
  }
  const release = () => closeSync(fd);
  if (OPEN_FLAGS || flock(fd, mode)) return release;
  release();
  return null;
}

/**
 * Null when another still holds the lock after `ms`.
 * @param {string} file
 * @param {number} ms
 * @returns {Promise<Release | null>}
 */
export async function waitForLock(file, ms) {
  for (let waited = 0; ; waited += RETRY_MS) {
    const release = tryLock(file);
    if (release || waited >= ms) return release;
    await sleep(RETRY_MS);
  }
}
