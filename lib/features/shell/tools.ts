import { z } from "zod";
import { type Running, startCommand } from "@/lib/adapters/sandbox/command";
import { guardedFetch } from "@/lib/core/accounts/network";
import { OUTPUTS } from "@/lib/core/runs/request";
import { defineTool, type Tool, type ToolCall, type ToolResult } from "@/lib/core/runs/tool";
import { beginTouch } from "@/lib/core/runs/touch";
import { pause } from "@/lib/platform/clock";
import type { Command } from "@/lib/platform/db/generated/client";
import { Refusal, Uncertain } from "@/lib/platform/errors";
import { inside, safeName } from "@/lib/platform/files/paths";
import { keep, outputOf, runningIn, stopCommand, TASK } from "./background";
import { isRevoked, Order, type Plan, planOf, SHELL_TOOL, shellFor, touchOf } from "./plan";
import { endingText, HOW_TO_WAIT, REVOKED, shellBriefing } from "./prompts";

const MOST_IN_BACKGROUND = 4;
const FOREGROUND_MS = 30_000;
const SECONDS = { waited: { usual: 60, most: 300 }, lasting: { usual: 1_800, most: 4 * 3_600 } };
/** Of the model's room, for the lines around the output. */
const SPARE = 1_000;

/** A call runs by the very plan that it was judged for. */
const plans = new WeakMap<Order, Plan>();

/** Null if it can. */
async function whyCannotLast({ ctx, run }: ToolCall): Promise<string | null> {
  if (!ctx.config.longLived)
    return "This server runs only during a request, so nothing can go on in the background. Split the work into short commands.";
  if (run.kind !== TASK) return "Only a task can run a command in the background. Longer work belongs in a task.";
  const full = (await runningIn(ctx, run)).length >= MOST_IN_BACKGROUND;
  return full ? `${MOST_IN_BACKGROUND} commands are in the background already. Wait for one, or stop one.` : null;
}

/** Long output keeps its start and its end, where errors are. The rest goes to a file. */
async function shownOf({ ctx, folder, stepId, room }: ToolCall, { output }: Running): Promise<string> {
  const text = output.text().trimEnd();
  const half = Math.max(Math.floor((room - SPARE) / 2), 100);
  if (text.length <= 2 * half) return text;
  const path = `${OUTPUTS}/${safeName(stepId)}.txt`;
  const kept = await ctx.files.write(inside(folder, path), text).then(
    () => `; see ${path}`,
    () => "",
  );
  return `${text.slice(0, half)}\n[${text.length - 2 * half} characters left out${kept}]\n${text.slice(-half)}`.toWellFormed();
}

/** Whether it ended within that time. An abort stops it. */
async function endsWithin({ ctx, signal }: ToolCall, running: Running, ms: number | null): Promise<boolean> {
  const over = new AbortController();
  signal.addEventListener("abort", running.stop, { signal: over.signal });
  if (signal.aborted) running.stop();
  const late = ms === null ? [] : [pause(ctx.clock, ms, over.signal).then(() => false)];
  const ended = await Promise.race([running.ended.then(() => true), ...late]);
  over.abort();
  return ended;
}

const resultOf = (lines: string, output: string): ToolResult => ({
  text: output ? `${lines}\n${output}` : lines,
  untrusted: output !== "",
});

const shellExec: Tool = defineTool({
  name: SHELL_TOOL,
  description:
    "Run a shell command in your folder. Each starts afresh, takes no input, and leaves no process behind. " +
    "Errand asks the person where it must, as for a recursive delete. In a task, a long command goes on in the background.",
  effect: "outward",
  onDemand: ["chat", "check"],
  input: Order,
  async briefing(ctx, user) {
    const shellOf = await shellFor(ctx, user);
    const short = ctx.config.longLived ? "" : " Nothing runs in the background here, so keep commands short.";
    return (pins) => shellBriefing(shellOf(pins), pins) + short;
  },
  async assess(order, call) {
    const why = order.background && (await whyCannotLast(call));
    if (why) throw new Refusal("conflict", why);
    const plan = await planOf(order, call);
    plans.set(order, plan);
    return plan.risk;
  },
  action: (order) => `${plans.get(order)?.network ? "shell_exec, with the network:" : "shell_exec:"}\n${order.command}`,

  async run(order, call) {
    const { ctx } = call;
    const plan = plans.get(order);
    if (!plan) throw new Error("the command was not judged");
    const why = await whyCannotLast(call);
    const { usual, most } = why ? SECONDS.waited : SECONDS.lasting;
    const seconds = Math.min(order.seconds ?? usual, most);
    const network = plan.network ? await guardedFetch(ctx) : null;
    const untouch = await beginTouch(ctx, call.user.id, touchOf(plan, order.command));
    const starting = startCommand(ctx, { ...plan, text: order.command, timeMs: seconds * 1_000, network });
    const running = await starting.catch((error: unknown) => untouch().then(() => Promise.reject(error)));
    let revoked = false;
    const review = async (): Promise<void> => {
      revoked ||= await isRevoked(plan, call);
      if (revoked) running.stop();
    };
    const outcome = running.ended.finally(untouch).then(async (exit) => ({
      ending: exit.stopped && revoked ? REVOKED : endingText(exit, seconds),
      shown: await shownOf(call, running),
    }));

    const ended = !order.background && (await endsWithin(call, running, why ? null : FOREGROUND_MS));
    const number = ended ? null : await keep(call, order.command, { ...running, outcome, review });
    if (number !== null) {
      const text = `It goes on in the background as command ${number}, for ${seconds} s at most. ${HOW_TO_WAIT}`;
      return { text, loads: [shellOutput.name, shellStop.name] };
    }
    const [{ stopped, limit }, { ending, shown }] = await Promise.all([running.ended, outcome]);
    // A result would count as proof that it happened.
    if (stopped && (plan.network || !plan.risk.contained)) throw new Uncertain("The command was stopped midway.");
    return { ...resultOf(ending, shown), advice: ((stopped || limit === "time") && why) || undefined };
  },
});

const Which = z.object({ id: z.coerce.number().int().min(1).max(1_000_000).describe("The command's number") });

async function requireCommand({ ctx, run }: ToolCall, number: number): Promise<Command> {
  const row = await ctx.db.command.findFirst({
    where: { userId: run.userId, number, run: { threadId: run.threadId } },
  });
  if (row) return row;
  throw new Refusal("not_found", `There is no background command ${number}.`, `没有 ${number} 号后台命令。`);
}

const shellOutput: Tool = defineTool({
  name: "shell_output",
  description: "See the latest output of a background command. Do not poll: you are told when it ends.",
  effect: "read",
  kinds: [TASK],
  unlisted: true,
  essential: true,
  input: Which,
  async run({ id }, call) {
    const row = await requireCommand(call, id);
    return resultOf(row.ending ?? "Still running.", row.ending ? row.output : outputOf(call.ctx, row));
  },
});

const shellStop: Tool = defineTool({
  name: "shell_stop",
  description: "Stop a background command, and all that it started.",
  effect: "write",
  kinds: [TASK],
  unlisted: true,
  essential: true,
  risk: () => ({ bookkeeping: true }),
  input: Which,
  async run({ id }, call) {
    const row = await requireCommand(call, id);
    if (row.ending) return `It had ended already. ${row.ending}`;
    const output = outputOf(call.ctx, row);
    return async (tx) => {
      await stopCommand(tx, row.id, output);
      return `Stopped command ${id}.`;
    };
  },
});

export const shellTools: Tool[] = [shellExec, shellOutput, shellStop];
