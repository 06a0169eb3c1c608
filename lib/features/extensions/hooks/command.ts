import { dirname } from "node:path/posix";
import type { Readable } from "node:stream";
import { launch } from "@/lib/adapters/sandbox/launch";
import { findProgram } from "@/lib/adapters/sandbox/probe";
import { requireOwner } from "@/lib/core/accounts/users";
import { decodeText } from "@/lib/platform/charset";
import type { Ctx } from "@/lib/platform/ctx";
import { Refusal } from "@/lib/platform/errors";
import { workspaceOf } from "@/lib/platform/files/paths";
import { type Words, words } from "@/lib/platform/i18n";
import type { Actor } from "@/lib/platform/operation";
import { type Answer, answer, REPLY_BYTES, readAnswer } from "./answer";
import type { Delivery } from "./deliver";
import { TEXTS } from "./texts";

const BLOCKS = 2;
const NOT_FOUND = 127;

/** Why no command can run on this host. Null if one can. */
export function obstacleToCommands({ config, files }: Ctx): Words | null {
  if (config.longLived && files.onDisk) return null;
  return words(
    "A command needs a server that keeps running and keeps its files on its own disk, and this one does not. Use an address.",
    "命令需要一台持续运行、并把文件保存在本机磁盘上的服务器，这里不满足。请改用网址。",
  );
}

export function requireCommands(ctx: Ctx, user: Actor): void {
  requireOwner(user);
  const obstacle = obstacleToCommands(ctx);
  if (obstacle) throw new Refusal("conflict", obstacle.en, obstacle["zh-CN"]);
}

function argvOf(text: string): string[] {
  if (process.platform !== "win32") return [findProgram("bash") ?? "/bin/sh", "-c", text];
  const script = `[Console]::OutputEncoding = [Text.Encoding]::UTF8; ${text}\nexit $LASTEXITCODE`;
  return [findProgram("pwsh.exe") ?? "powershell.exe", "-NoProfile", "-NonInteractive", "-Command", script];
}

/** Keeps a stream's start, and reads on so that the program is never held up. */
function collect(stream: Readable, onExcess?: () => void): () => string {
  const chunks: Buffer[] = [];
  let bytes = 0;
  stream.on("data", (chunk: Buffer) => {
    if (bytes < REPLY_BYTES) chunks.push(chunk);
    bytes += chunk.length;
    if (bytes > REPLY_BYTES) onExcess?.();
  });
  return () => decodeText(Buffer.concat(chunks));
}

/** Runs on the host, beside the agents' workspaces and in none of them: what a model wrote must not be found first. */
export async function runCommand(text: string, { ctx, user, id, point, body, signal }: Delivery): Promise<Answer> {
  requireCommands(ctx, user);
  const t = TEXTS[user.locale];
  const place = { folder: `${dirname(workspaceOf(user.id, "any"))}/.hooks`, writable: true, mounts: [] };
  const env = { ERRAND_HOOK_CALL: id, ERRAND_HOOK_POINT: point };
  const program = await launch(ctx, { where: "host", place, argv: argvOf(text), env });
  let flooded = false;
  const output = collect(program.stdout, () => {
    flooded = true;
    program.kill();
  });
  const errors = collect(program.stderr);
  signal.addEventListener("abort", program.kill);
  if (signal.aborted) program.kill();
  program.stdin.end(`${body}\n`);
  const { code, limit } = await program.ended;

  if (signal.aborted) return answer("unknown", t.cut, errors());
  if (flooded) return answer("failed", t.tooLong(REPLY_BYTES / 1_024), output());
  if (limit) return answer("failed", t.killed, errors());
  if (code === 0) return readAnswer(output(), point, user.locale);
  if (code === BLOCKS) return answer("blocked", errors().trim() || output());
  return answer("failed", code === NOT_FOUND ? t.notFound : t.exited(code), errors().trim() || output());
}
