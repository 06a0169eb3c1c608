import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { homedir } from "node:os";
import { deserializeMessage, serializeMessage, type Transport } from "@modelcontextprotocol/client";
import { parseJson } from "@/lib/adapters/channels/wire";
import { tethered } from "@/lib/adapters/sandbox/host";
import { killTree } from "@/lib/adapters/sandbox/tree";
import type { Program } from "./endpoint";
import { type Fault, fault, malformed, tooLarge } from "./fault";
import { MESSAGE_BYTES } from "./limits";

const LAST_WORDS = 1_500;
/** For a program to end by itself, or for its last output to arrive. That is the machine's time, and not the clock's. */
const GRACE_MS = 1_000;
const [NOT_EXECUTABLE, NOT_FOUND] = [126, 127];

function exitFault(code: number | string | null, quote: string): Fault {
  if (code === NOT_FOUND || code === NOT_EXECUTABLE || code === "ENOENT")
    return fault(
      { kind: "unreachable", sent: true, quote },
      "The program was not found, or cannot be run. Check the command, or give its full path.",
      "找不到这个程序，或者它无法运行。请检查命令，或填写完整路径。",
    );
  return fault(
    { kind: "broken", sent: true, quote },
    `The server's program ended (${code}).`,
    `服务器程序已退出（${code}）。`,
  );
}

/** Calls back with each line, until one is too long. */
function lineReader(take: (line: string) => void, overflow: () => void): (chunk: Buffer) => void {
  let parts: Buffer[] = [];
  let size = 0;
  return (chunk) => {
    for (let start = 0; start < chunk.length; ) {
      const end = chunk.indexOf("\n", start);
      const part = chunk.subarray(start, end < 0 ? undefined : end);
      size += part.length;
      if (size > MESSAGE_BYTES) return overflow();
      parts.push(part);
      if (end < 0) return;
      take(Buffer.concat(parts).toString());
      [parts, size, start] = [[], 0, end + 1];
    }
  };
}

/**
 * Unlike the SDK's own, it ends all that the program has started, such as the server behind `npx`, and does so
 * even when Errand is killed. `fail` hears what ends the connection.
 */
export function stdioTransport({ command, args, env }: Program, fail: (fault: Fault) => void): Transport {
  let child: ChildProcess | undefined;
  let exited: Promise<unknown> = Promise.resolve();
  let lastWords = "";

  function take(line: string): void {
    const { jsonrpc, id } = Object(parseJson(line.trim()));
    // Many servers log to their output.
    if (jsonrpc === undefined) return;
    try {
      transport.onmessage?.(deserializeMessage(line.trim()));
    } catch {
      if (id !== undefined) fail(malformed("a line is not a JSON-RPC message", "有一行不是 JSON-RPC 消息"));
    }
  }

  // By `pid` and `stderr` the SDK knows a program, which may leave a request of a newer protocol unanswered.
  const transport: Transport & { pid: null; stderr: null } = {
    pid: null,
    stderr: null,
    async start() {
      const windows = process.platform === "win32";
      const [file = "", ...rest] = windows ? [command, ...args] : tethered([command, ...args], 3);
      // Not Errand's own folder, in which a program might read a .env file.
      const options = { cwd: homedir(), env: env as NodeJS.ProcessEnv, detached: !windows, windowsHide: true };
      const started = spawn(file, rest, { ...options, stdio: Array(windows ? 3 : 4).fill("pipe") });
      child = started;
      for (const stream of started.stdio) stream?.on("error", () => {});
      started.stdout?.on(
        "data",
        lineReader(take, () => fail(tooLarge())),
      );
      started.stderr?.setEncoding("utf8").on("data", (text: string) => {
        lastWords = (lastWords + text).slice(-LAST_WORDS);
      });
      exited = once(started, "exit").catch(() => {});
      started.once("error", (error: NodeJS.ErrnoException) => fail(exitFault(error.code ?? null, "")));
      started.once("exit", () => {
        if (started.pid && !windows) killTree(started.pid);
        setTimeout(() => {
          for (const stream of started.stdio) stream?.destroy();
        }, GRACE_MS).unref();
      });
      started.once("close", (code, signal) => {
        fail(exitFault(code ?? signal, lastWords));
        transport.onclose?.();
      });
    },
    async send(message) {
      child?.stdin?.write(serializeMessage(message));
    },
    async close() {
      const ending = child;
      child = undefined;
      if (!ending?.pid || ending.exitCode !== null || ending.signalCode !== null) return exited.then(() => {});
      const { pid } = ending;
      ending.stdin?.end();
      const timer = setTimeout(() => killTree(pid), GRACE_MS);
      await exited;
      clearTimeout(timer);
    },
  };
  return transport;
}
