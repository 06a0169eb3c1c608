import { createHash } from "node:crypto";
import { requireAgent } from "@/lib/core/agents/agents";
import { narrower } from "@/lib/core/agents/level";
import type { Tx } from "@/lib/platform/ctx";
import { isBusy } from "@/lib/platform/db/transact";
import { isRefusal, isUnreachable, messageOf, Refusal } from "@/lib/platform/errors";
import { inside } from "@/lib/platform/files/paths";
import { isLeaseLost } from "@/lib/platform/jobs/lease";
import { parseInput } from "@/lib/platform/operation";
import { clip, storableDeep } from "@/lib/platform/text";
import { data, note } from "./markup";
import { stepText } from "./meter";
import { append, commit, folderOf, isHalted, leave, type Next, newStep, type Piece, patience, waitOut } from "./piece";
import { OUTPUTS } from "./request";
import { afterTool } from "./tally";
import type { Tool, ToolOutput, ToolResult } from "./tool";
import { pinnedTools } from "./toolbox";
import { type OpenCall, openCalls } from "./transcript";
import { decideVerdict, type Verdict } from "./verdict";

const READS_AT_ONCE = 4;
const REFUSED = {
  read_only: "Refused: you are read-only. Only the person can change that, in Settings. Go on without it.",
  observing: "Not done, since this rule only observes. It is recorded as what you would do. Go on without it.",
  not_full: "Refused: this needs full permission, which only the owner can grant. Go on without it.",
};
const UNKNOWN =
  "This call was interrupted, and may or may not have taken effect. Do not repeat it: check with a tool that only reads, or ask.";

/** What came of a call, before it commits. */
type Done = { call: OpenCall; verdict?: string; journalled?: boolean; unreachable?: boolean } & (
  | { state: "ok"; output: ToolResult | ((tx: Tx) => Promise<ToolOutput>) }
  | { state: "failed" | "refused" | "unknown"; output: ToolResult }
);

const resultOf = (output: ToolOutput): ToolResult => (typeof output === "string" ? { text: output } : output);
const digestOf = (text: string): string => createHash("sha256").update(text).digest("hex").slice(0, 12);

/** Errors of the engine go up to the job. Every other is a result that the model reads. */
function failure(piece: Piece, done: Pick<Done, "call" | "verdict" | "journalled">, error: unknown): Done {
  if (isHalted(error) || isLeaseLost(error) || isBusy(error)) throw error;
  if (!isRefusal(error) && !piece.signal.aborted)
    piece.ctx.log.warn({ err: error, tool: done.call.name }, "a tool threw");
  // An unforeseen error may name the server's paths or data, which are not the model's to see.
  const reason = isRefusal(error) ? messageOf(error) : "the tool failed unexpectedly. Try another way.";
  return {
    ...done,
    state: "failed",
    unreachable: isUnreachable(error),
    output: { text: `Error: ${clip(reason, 2_000)}` },
  };
}

/** Models often send null for a field that they mean to leave out. */
function argumentsOf({ arguments: text, broken }: OpenCall): unknown {
  if (broken) throw new Refusal("invalid_input", `The arguments were not valid JSON (${broken}). Call it again.`);
  return JSON.parse(text, (_key, value: unknown) => value ?? undefined);
}

async function previewed(piece: Piece, result: ToolResult): Promise<ToolResult> {
  const { run, room } = piece.memory;
  const mark = result.untrusted ? data : (text: string): string => text;
  if (result.text.length <= room) return { ...result, text: mark(result.text) };
  const path = `${OUTPUTS}/${digestOf(result.text)}.txt`;
  await piece.ctx.files.write(inside(folderOf(run), path), result.text);
  const rest = `That is the start of ${result.text.length} characters. Read the rest with file_read, or search it, in ${path}.`;
  return { ...result, text: `${mark(clip(result.text, room))}\n${note(rest)}` };
}

async function wasStarted(piece: Piece, call: OpenCall): Promise<boolean> {
  return (await piece.ctx.db.step.count({ where: { id: call.stepId } })) > 0;
}

function intentOf(
  tx: Tx,
  piece: Piece,
  { call, verdict }: Pick<Done, "call" | "verdict">,
): ReturnType<typeof newStep> & { id: string; kind: string; name: string; verdict?: string; intent: string } {
  return {
    ...newStep(tx, piece),
    id: call.stepId,
    kind: "tool",
    name: call.name,
    verdict,
    intent: stepText(call.arguments),
  };
}

/** Under the narrower of the run's level and its agent's now, which is read only when it could matter. */
async function verdictOn({ ctx, memory: { run } }: Piece, tool: Tool, input: unknown): Promise<Verdict> {
  const risk = tool.risk?.(input);
  const strictest = decideVerdict("read-only", tool.effect, risk);
  if (strictest.allow) return strictest;
  const { level } = await requireAgent(ctx, run.userId, run.agentId);
  return decideVerdict(narrower(run.pins.level, level), tool.effect, risk);
}

async function execute(piece: Piece, call: OpenCall, tool: Tool | undefined): Promise<Done> {
  const { ctx, user, signal } = piece;
  const { run, room } = piece.memory;
  const done: Pick<Done, "call" | "verdict" | "journalled"> = { call };
  try {
    if (!tool) throw new Refusal("not_found", `There is no tool ${call.name}. You have: ${run.pins.tools.join(", ")}.`);
    if (tool.effect === "outward" && (await wasStarted(piece, call)))
      return { call, journalled: true, state: "unknown", output: { text: UNKNOWN } };
    const input = parseInput(tool.input, argumentsOf(call));
    const { allow, reason } = await verdictOn(piece, tool, input);
    done.verdict = reason;
    if (!allow) {
      const why = run.pins.unattended === "observing" ? "observing" : reason === "read_only" ? reason : "not_full";
      return { ...done, state: "refused", output: { text: REFUSED[why] } };
    }
    for (const hook of ctx.seams.hooks) {
      const objection = await hook.beforeTool?.(ctx, run, tool.name, input);
      if (objection) return { call, verdict: "hook", state: "refused", output: { text: `Refused: ${objection}` } };
    }
    if (tool.effect === "outward") {
      await commit(piece, (tx) => tx.db.step.create({ data: { ...intentOf(tx, piece, done), state: "started" } }));
      done.journalled = true;
    }
    const output = await tool.run(input, { ctx, user, run, folder: folderOf(run), stepId: call.stepId, room, signal });
    return {
      ...done,
      state: "ok",
      output: typeof output === "function" ? output : await previewed(piece, resultOf(output)),
    };
  } catch (error) {
    const failed = failure(piece, done, error);
    return done.journalled && signal.aborted ? { ...done, state: "unknown", output: { text: UNKNOWN } } : failed;
  }
}

async function record(tx: Tx, piece: Piece, done: Done): Promise<Next> {
  const { call, state, output } = done;
  const result = typeof output === "function" ? resultOf(await output(tx)) : output;
  const { text, image, loads, turning, untrusted } = result;
  const ending = { state, result: stepText(text), receipt: storableDeep(result.receipt), endedAt: tx.clock.now() };
  if (done.journalled) await tx.db.step.updateMany({ where: { id: call.stepId }, data: ending });
  else await tx.db.step.create({ data: { ...intentOf(tx, piece, done), ...ending }, select: { id: true } });
  await append(tx, piece, call.stepId, { role: "tool", callId: call.id, text, image });

  const { memory } = piece;
  memory.tally = afterTool(memory.tally, digestOf(call.name + call.arguments + text), state === "ok");
  if (untrusted && !memory.run.tainted) memory.run = { ...memory.run, tainted: true };
  if (loads?.length) {
    memory.loaded = [...new Set([...memory.loaded, ...loads])];
    await tx.db.thread.updateMany({ where: { id: memory.run.threadId }, data: { loaded: memory.loaded } });
  }
  if (state === "ok") for (const hook of tx.seams.hooks) await hook.afterTool?.(tx, memory.run, call.name, result);
  return turning ? leave(tx, piece, turning) : "go";
}

async function settle(piece: Piece, done: Done): Promise<Next> {
  try {
    return await commit(piece, (tx) => record(tx, piece, done));
  } catch (error) {
    if (done.state !== "ok") throw error;
    const failed = failure(piece, done, error);
    return commit(piece, (tx) => record(tx, piece, failed));
  }
}

/** Runs the next open call, or the next few at once if they only read. Each commits on its own. */
export async function toolSteps(piece: Piece, calls: OpenCall[]): Promise<Next> {
  const tools = pinnedTools(piece.ctx, piece.memory.run);
  const queue = calls
    .map((call) => ({ call, tool: tools.find(({ name }) => name === call.name) }))
    .sort((a, b) => Number(a.tool?.last ?? false) - Number(b.tool?.last ?? false))
    .slice(0, READS_AT_ONCE);
  const reads = queue.findIndex(({ tool }) => tool?.effect !== "read");
  const batch = reads < 0 ? queue : queue.slice(0, Math.max(reads, 1));
  for (const done of await Promise.all(batch.map(({ call, tool }) => execute(piece, call, tool)))) {
    // A call that a shutdown cut has not failed: it runs again after the restart.
    if (done.state === "failed" && piece.lease.signal.aborted) return piece.ctx.clock.now();
    const patient = done.unreachable && !done.journalled && patience(piece);
    if (patient) return waitOut(piece, patient);
    const next = await settle(piece, done);
    if (next !== "go") return next;
  }
  return "go";
}

/** Gives a result to each call that an earlier run of the thread ended without, as providers insist. */
export async function closeUnrunCalls(piece: Piece): Promise<void> {
  for (const call of openCalls(piece.memory.entries)) {
    const text = (await wasStarted(piece, call)) ? UNKNOWN : "This call did not finish: the run ended first.";
    await commit(piece, (tx) => append(tx, piece, call.stepId, { role: "tool", callId: call.id, text }));
  }
}
