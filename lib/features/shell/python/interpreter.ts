import { dirname } from "node:path";
import { z } from "zod";
import { SANDBOX_PATH } from "@/lib/adapters/sandbox/bubblewrap";
import { type Launch, launch } from "@/lib/adapters/sandbox/launch";
import { type Limit, MEMORY_MB } from "@/lib/adapters/sandbox/limits";
import type { Ctx } from "@/lib/platform/ctx";
import { Refusal } from "@/lib/platform/errors";
import { newId } from "@/lib/platform/ids";
import type { Python } from "./find";
import { KEEPER } from "./keeper";
import { WORKER } from "./worker";

/** Under the cap of the whole tree, so that too large an allocation is a MemoryError and the variables stay. */
export const WORKER_MB: number = MEMORY_MB - 256;
/** What one call may print before it is interrupted. */
export const OUTPUT_MB = 16;
/** How long interrupted code has to give way. */
export const GRACE_MS = 3_000;
const START_MS = 60_000;
const REPLY_LENGTH = 2 ** 21;

const Printed = z.object({ head: z.string(), tail: z.string(), bytes: z.number() });
export type Printed = z.infer<typeof Printed>;

const Reply = z.object({
  stdout: Printed.optional(),
  stderr: Printed.optional(),
  value: z.string().optional(),
  error: z.string().optional(),
  /** A name, a type and a short value each. `more` were left out. */
  variables: z.array(z.array(z.string())).optional(),
  more: z.number().optional(),
  flooded: z.boolean().optional(),
  /** How its process ended, if it did. */
  ended: z.string().optional(),
});

/** `cut` says why the code did not get to its end. */
export type Reply = z.infer<typeof Reply> & { cut?: Limit | "stop" };

/** With no code, it lists the variables. */
export type Order = { code?: string };

/** All that an interpreter may reach. */
export type Terms = Pick<Launch, "where" | "place">;

export type Interpreter = {
  instance: string;
  alive(): boolean;
  /** One at a time. When the time is up or the signal aborts, it interrupts the code, and failing that ends. */
  ask(order: Order, timeMs: number, signal: AbortSignal): Promise<Reply>;
  close(): Promise<void>;
};

function replyOf(line: string): Reply | undefined {
  try {
    return Reply.parse(JSON.parse(line));
  } catch {
    return undefined;
  }
}

function launchOf({ path, folders }: Python, terms: Terms): Launch {
  // A pool of threads for each core would use up the caps on a large machine.
  const env = { MPLBACKEND: "Agg", OPENBLAS_NUM_THREADS: "2", OMP_NUM_THREADS: "2", POLARS_MAX_THREADS: "2" };
  return {
    ...terms,
    argv: [path, "-I", "-B", "-X", "utf8", "-c", KEEPER],
    env: terms.where === "host" ? env : { ...env, PATH: `${dirname(path)}:${SANDBOX_PATH}` },
    readable: folders.filter((folder) => !/^\/(usr|s?bin|lib\d*)(\/|$)/.test(folder)),
  };
}

export async function startInterpreter(ctx: Ctx, python: Python, terms: Terms): Promise<Interpreter> {
  const program = await launch(ctx, launchOf(python, terms));
  const send = (order: unknown): unknown => program.stdin.write(`${JSON.stringify(order)}\n`);
  let alive = true;
  let [line, complaint] = ["", ""];
  let hear: ((reply: Reply) => void) | null = null;
  let last: Reply | null = null;

  function close(): Promise<void> {
    alive = false;
    program.kill();
    return program.ended.then(() => {});
  }
  function take(reply: Reply | undefined): void {
    // An answer that is malformed, or that nobody asked for, is not the keeper's.
    if (!reply || !hear || reply.ended) void close();
    if (reply) hear?.(reply);
  }
  program.stderr.setEncoding("utf8").on("data", (text: string) => {
    complaint = (complaint + text).slice(-2_000);
  });
  program.stdout.setEncoding("utf8").on("data", (text: string) => {
    const lines = (line + text).split("\n");
    line = lines.pop() ?? "";
    if (line.length > REPLY_LENGTH) take(undefined);
    for (const whole of lines) take(replyOf(whole));
  });
  void program.ended.then(({ code, limit }) => {
    last = { ended: `exit code ${code}`, cut: limit };
    take(last);
  });

  async function exchange(order: unknown, timeMs: number, signal?: AbortSignal): Promise<Reply> {
    if (last) return last;
    let cut: Reply["cut"];
    const undo: (() => void)[] = [];
    function interrupt(why: Reply["cut"]): void {
      if (cut) return;
      cut = why;
      send("interrupt");
      // The keeper's kill still brings what was printed. The last resort is for a keeper that does not answer.
      undo.push(
        ctx.clock.after(GRACE_MS, () => send("kill")),
        ctx.clock.after(2 * GRACE_MS, close),
      );
    }
    const stop = (): void => interrupt("stop");
    signal?.addEventListener("abort", stop);
    undo.push(
      ctx.clock.after(timeMs, () => interrupt("time")),
      () => signal?.removeEventListener("abort", stop),
    );
    const reply = await new Promise<Reply>((heard) => {
      hear = heard;
      send(order);
    });
    hear = null;
    for (const step of undo) step();
    return { ...reply, cut: reply.cut ?? (reply.flooded ? "output" : cut) };
  }

  const limits = { memory: WORKER_MB * 2 ** 20, output: OUTPUT_MB * 2 ** 20 };
  const hello = await exchange({ ...limits, worker: WORKER, sites: python.sites }, START_MS);
  if (hello.ended) {
    await close();
    ctx.log.warn({ said: hello.stderr?.head || complaint, ended: hello.ended }, "Python could not start");
    throw new Refusal(
      "conflict",
      "Python could not start here; the server's log says why. Go on without it.",
      "Python 没能启动，原因记录在服务器日志里。",
    );
  }
  return {
    instance: newId(),

    alive: () => alive,
    ask: exchange,
    close,
  };
}
