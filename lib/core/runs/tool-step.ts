import { createHash } from "node:crypto";
import { actorOf } from "@/lib/core/accounts/users";
import type { Tx } from "@/lib/platform/ctx";
import { isBusy, transact } from "@/lib/platform/db/transact";
import {
  isRefusal,
  isStoreFailure,
  isUncertain,
  isUnreachable,
  messageOf,
  quoteOf,
  Refusal,
} from "@/lib/platform/errors";
import { inside } from "@/lib/platform/files/paths";
import type { Words } from "@/lib/platform/i18n";
import { isLeaseLost } from "@/lib/platform/jobs/lease";
import { clip, storable, storableDeep } from "@/lib/platform/text";
import { traced } from "@/lib/platform/trace";
import { causeOf, withQuote } from "./cause";
import { mirrorJournal } from "./journal";
import { type Judgement, judge, movedOn, release, standingOf } from "./judge";
import { data, inert, note } from "./markup";
import { stepText } from "./meter";
import { isOwn, ownTools, withLoaded } from "./own-tools";
import { append, commit, isHalted, leave, type Next, newStep, type Piece, patience, waitOut } from "./piece";
import { recordFinding, SETTLE_TOOL, unknownText } from "./reconcile";
import { noteOf, type Ran, type Remark, refereeAt } from "./referee";
import { bookReview } from "./refereeing";
import { OUTPUTS } from "./request";
import { folderOf } from "./run";
import { afterTool } from "./tally";
import { threadOfRun, wakeThread } from "./threads";
import type { Held, Tool, ToolOutput, ToolResult } from "./tool";
import { pinnedTools } from "./toolbox";
import { type OpenCall, openCalls } from "./transcript";
import { takingUp } from "./using";
import type { Standing } from "./verdict";

const READS_AT_ONCE = 4;

/** `journalled`: its step was committed before it ran. `outward`: it may have had an effect. `edited` is the action that the person approved in place of the model's. */
type Begun = {
  call: OpenCall;
  verdict?: string;
  journalled?: boolean;
  outward?: boolean;
  edited?: string;
  /** What the tool was given, once it has been. */
  input?: unknown;
  remarks?: Remark[];
};

/** What came of a call, before it commits. */
type Done = Begun & { unreachable?: boolean; cause?: Words; tookMs?: number } & (
    | { state: "ok"; output: ToolResult | ((tx: Tx) => Promise<ToolOutput>) }
    | { state: "failed" | "refused" | "expired" | "unknown"; output: ToolResult }
  );

type Waiting = Extract<Judgement, { go: "wait" }>;

const resultOf = (output: ToolOutput): ToolResult => (typeof output === "string" ? { text: output } : output);
const digestOf = (text: string): string => createHash("sha256").update(text).digest("hex").slice(0, 12);

function interrupted(outward: boolean | undefined, cause?: string): ToolResult {
  return outward
    ? { text: unknownText(cause), loads: [SETTLE_TOOL] }
    : {
        text: "This call was interrupted before its result came, and was not repeated. Check what it did before you run it again.",
      };
}

function unknown(begun: Begun, cause?: string): Done {
  return { ...begun, journalled: true, state: "unknown", output: interrupted(begun.outward, cause) };
}

/** Errors of the engine go up to the job. Every other is a result that the model reads. */
function failure(piece: Piece, begun: Begun, error: unknown): Done {
  if (isHalted(error) || isLeaseLost(error) || isBusy(error)) throw error;
  if (!isRefusal(error) && !isUncertain(error) && !piece.signal.aborted)
    piece.ctx.log.warn({ err: error, tool: begun.call.name }, "a tool threw");
  // Only a refusal says that an outward call surely had no effect.
  if (begun.journalled && !isRefusal(error)) return unknown(begun, isUncertain(error) ? messageOf(error) : undefined);
  // An unforeseen error may name the server's paths or data, which are not the model's to see.
  const named = isRefusal(error) || isStoreFailure(error);
  const reason = named ? messageOf(error) : "the tool failed unexpectedly. Try another way.";
  const output = { text: `Error: ${clip(reason, 2_000)}` };
  return { ...begun, state: "failed", unreachable: isUnreachable(error), output, cause: causeOf(error) };
}

async function previewed(piece: Piece, result: ToolResult): Promise<ToolResult> {
  const { run, room } = piece.memory;
  const mark = result.untrusted ? data : (text: string): string => text;
  if (result.text.length <= room) return { ...result, text: mark(result.text) };
  const path = `${OUTPUTS}/${digestOf(result.text)}.txt`;
  // The call has worked, whatever becomes of this file.
  const kept = await piece.ctx.files.write(inside(folderOf(run), path), result.text).then(
    () => `Read the rest with file_read, or search it, in ${path}.`,
    (error: unknown) => (isRefusal(error) ? "The rest could not be kept." : Promise.reject(error)),
  );
  const rest = `That is the start of ${result.text.length} characters. ${kept}`;
  return { ...result, text: `${mark(clip(result.text, room))}\n${note(rest)}` };
}

/** Null unless the call's step is there already. */
async function startedBefore(piece: Piece, call: OpenCall): Promise<{ outward: boolean } | null> {
  const step = await piece.ctx.db.step.findUnique({ where: { id: call.stepId }, select: { target: true } });
  return step && { outward: step.target !== null };
}

function intentOf(
  tx: Tx,
  piece: Piece,
  { call, verdict, edited }: Begun,
): ReturnType<typeof newStep> & { id: string; kind: string; name: string; verdict?: string; intent: string } {
  const intent = stepText(edited ?? call.arguments);
  return { ...newStep(tx, piece), id: call.stepId, kind: "tool", name: call.name, verdict, intent };
}

/** An outward call starts only once its intent has committed under the fence. */
async function journal(piece: Piece, begun: Begun, action: string, target?: string): Promise<void> {
  const intent = { intent: stepText(action), target: target && storable(target), state: "started" };
  await commit(piece, (tx) => tx.db.step.create({ data: { ...intentOf(tx, piece, begun), ...intent } }));
  if (begun.outward) await mirrorJournal(piece.ctx, piece.memory.run);
}

const LEFT_ASKING =
  "Not finished: it asked the person something, and they have written instead. Read their message first. If they still want it, call it again and they are asked again.";

/** Has the run wait with the call open. Its step goes, since the call starts afresh when the run goes on. */
function holding(piece: Piece, begun: Begun, { hold }: Held): Waiting {
  const { stepId } = begun.call;
  const wait = (): Promise<Next> =>
    commit(piece, async (tx) => {
      piece.memory.tally = { ...piece.memory.tally, held: stepId };
      if (await movedOn(tx, piece))
        return record(tx, piece, { ...begun, verdict: "moved_on", state: "failed", output: { text: LEFT_ASKING } });
      await tx.db.step.deleteMany({ where: { id: stepId } });
      return (await hold(tx)) ? leave(tx, piece, "hold") : "go";
    });
  return { go: "wait", wait };
}

/** Adds another program's own words on a failure, as data. */
function quoting(done: Done, quote: string | undefined): Done {
  if (!quote || done.state === "ok") return done;
  const cause = done.cause && withQuote(done.cause, quote);
  return { ...done, cause, output: { ...done.output, text: `${done.output.text}\n${data(quote)}`, tainting: true } };
}

async function execute(
  piece: Piece,
  standing: Standing,
  call: OpenCall,
  tool: Tool | undefined,
): Promise<Done | Waiting> {
  // A user's own tool may have been outward when the call began, whatever it is now.
  const started = (tool?.effect === "outward" || isOwn(piece.ctx, call.name)) && (await startedBefore(piece, call));
  if (started) return unknown({ call, ...started });
  let judged: Judgement;
  try {
    const tools = piece.memory.run.pins.tools.join(", ");
    if (!tool && isOwn(piece.ctx, call.name))
      throw new Refusal("not_found", `There is no tool ${call.name}. Look with tool_search.`, "没有这个工具。");
    if (!tool) throw new Refusal("not_found", `There is no tool ${call.name}. You have: ${tools}.`, "没有这个工具。");
    judged = await judge(piece, standing, call, tool);
  } catch (error) {
    return failure(piece, { call }, error);
  }
  if (judged.go === "wait") return judged;
  if (judged.go === "no") return { call, ...judged };

  const { verdict, action, target } = judged;
  const begun = {
    call,
    verdict,
    journalled: judged.once,
    outward: target !== undefined,
    edited: judged.edited ? action : undefined,
    input: judged.input,
    remarks: judged.remarks,
  };
  if (judged.once) await journal(piece, begun, action, target);
  const { clock } = piece.ctx;
  const from = clock.now().getTime();
  const took = (): number => Math.max(clock.now().getTime() - from, 0);
  try {
    const span = { name: `execute_tool ${tool.name}`, facts: { "gen_ai.tool.name": tool.name } };
    const output = await traced(piece.ctx, span, async () => tool.run(judged.input, judged.call));
    if (typeof output === "object" && "hold" in output) return holding(piece, begun, output);
    return {
      ...begun,
      state: "ok",
      tookMs: took(),
      output: typeof output === "function" ? output : await previewed(piece, resultOf(output)),
    };
  } catch (error) {
    return { ...quoting(failure(piece, begun, error), quoteOf(error)), tookMs: took() };
  }
}

async function load(tx: Tx, { memory }: Piece, tools: string[]): Promise<void> {
  memory.loaded = withLoaded(tx, memory.loaded, tools);
  await tx.db.thread.updateMany({ where: { id: memory.run.threadId }, data: { loaded: memory.loaded } });
}

async function takeUp(tx: Tx, { memory }: Piece, guide: NonNullable<ToolResult["takesUp"]>): Promise<void> {
  const pins = takingUp(memory.run.pins, guide);
  memory.run = { ...memory.run, pins };
  await tx.db.$executeRaw`UPDATE "Run" SET "pins" = ${JSON.stringify(pins)}::jsonb WHERE "id" = ${memory.run.id}`;
}

function ranOf({ call, input = null, state }: Done, text: string): Ran {
  return { stepId: call.stepId, tool: call.name, input, state, output: text.replace(/<\/?untrusted>\n?/g, "").trim() };
}

async function record(tx: Tx, piece: Piece, done: Done): Promise<Next> {
  const { call, state, output, edited } = done;
  const result = typeof output === "function" ? resultOf(await output(tx)) : output;
  const { images, loads, turning, untrusted } = result;
  const notes = [result.advice, edited && `The person changed this call before it ran, to:\n${edited}`];
  const remarks = noteOf(done.remarks ?? []);
  const added = [...notes.map((each) => each && note(inert(each))), remarks].filter(Boolean);
  const text = [result.text, ...added].join("\n");
  const facts = { cause: storableDeep(done.cause), tookMs: done.tookMs };
  const ending = {
    state,
    ...facts,
    result: stepText(text),
    receipt: storableDeep(result.receipt),
    endedAt: tx.clock.now(),
  };
  if (done.journalled) await tx.db.step.updateMany({ where: { id: call.stepId }, data: ending });
  else await tx.db.step.create({ data: { ...intentOf(tx, piece, done), ...ending }, select: { id: true } });
  await append(tx, piece, call.stepId, { role: "tool", callId: call.id, text, images });

  const { memory } = piece;
  if (memory.tally.held === call.stepId) await release(tx, piece, done.verdict);
  memory.tally = afterTool(memory.tally, digestOf(call.name + call.arguments + result.text), state === "ok");
  if ((untrusted || result.tainting || remarks) && !memory.run.tainted) memory.run = { ...memory.run, tainted: true };
  if (result.changedUser) piece.user = await actorOf(tx, piece.user.id);
  if (result.takesUp) await takeUp(tx, piece, result.takesUp);
  if (loads?.length) await load(tx, piece, loads);
  if (state === "ok") for (const hook of tx.seams.hooks) await hook.afterTool?.(tx, memory.run, call.name, result);
  if (done.input !== undefined || state === "unknown")
    await bookReview(tx, piece, ranOf(done, result.text), !turning && state !== "unknown");
  return turning ? leave(tx, piece, turning) : "go";
}

/** The run was stopped or taken over while an outward call was out. Its result still tells what happened. */
async function keepLateResult({ ctx, user, memory }: Piece, done: Done): Promise<void> {
  const { call, state, output } = done;
  const evidence = typeof output === "function" ? "" : clip(output.text.replace(/<\/?untrusted>\n?/g, ""), 500);
  await transact(ctx, "background", async (tx) => {
    await wakeThread(tx, threadOfRun(memory.run));
    await recordFinding(tx, user, call.stepId, { happened: state === "ok", by: "receipt", evidence });
    await refereeAt(tx, user, "after_tool")?.ran(tx, user, memory.run, ranOf(done, evidence), false);
  });
}

async function settle(piece: Piece, done: Done): Promise<Next> {
  try {
    return await commit(piece, (tx) => record(tx, piece, done));
  } catch (error) {
    const known = done.outward && done.state !== "unknown";
    if (known && (isHalted(error) || isLeaseLost(error))) await keepLateResult(piece, done);
    if (done.state !== "ok") throw error;
    const failed = failure(piece, done, error);
    return commit(piece, (tx) => record(tx, piece, failed));
  }
}

/** Runs the next open call, or the next few at once if they only read. Each commits on its own. */
export async function toolSteps(piece: Piece, calls: OpenCall[]): Promise<Next> {
  const called = calls.map(({ name }) => name);
  const tools = [...pinnedTools(piece.ctx, piece.memory.run), ...(await ownTools(piece.ctx, piece.memory.run, called))];
  const queue = calls
    .map((call) => ({ call, tool: tools.find(({ name }) => name === call.name) }))
    .sort((a, b) => Number(a.tool?.last ?? false) - Number(b.tool?.last ?? false))
    .slice(0, READS_AT_ONCE);
  const reads = queue.findIndex(({ tool }) => tool?.effect !== "read");
  const batch = reads < 0 ? queue : queue.slice(0, Math.max(reads, 1));
  const standing = await standingOf(piece);
  for (const done of await Promise.all(batch.map(({ call, tool }) => execute(piece, standing, call, tool)))) {
    if ("wait" in done) return done.wait();
    // A call that a shutdown cut has not failed: it runs again after the restart.
    if (done.state === "failed" && !done.journalled && piece.lease.signal.aborted) return piece.ctx.clock.now();
    const patient = done.unreachable && !done.journalled && patience(piece);
    if (patient) return waitOut(piece, patient);
    const next = await settle(piece, done);
    if (done.outward) await mirrorJournal(piece.ctx, piece.memory.run);
    if (next !== "go") return next;
  }
  return "go";
}

/** Gives a result to each call that an earlier run of the thread ended without, as providers insist. */
export async function closeUnrunCalls(piece: Piece): Promise<void> {
  for (const call of openCalls(piece.memory.entries)) {
    const started = await startedBefore(piece, call);
    const { text, loads } = started
      ? interrupted(started.outward)
      : { text: "This call did not finish: the run ended first." };
    await commit(piece, async (tx) => {
      await append(tx, piece, call.stepId, { role: "tool", callId: call.id, text });
      if (loads) await load(tx, piece, loads);
    });
  }
}
