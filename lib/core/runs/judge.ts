import { isDeepStrictEqual } from "node:util";
import { allows } from "@/lib/core/agents/tool-lists";
import { withdraw } from "@/lib/core/needs/needs";
import type { Scope, Tx } from "@/lib/platform/ctx";
import type { Step } from "@/lib/platform/db/generated/client";
import { Refusal } from "@/lib/platform/errors";
import { mountedFiles } from "@/lib/platform/files/mounted";
import { inside } from "@/lib/platform/files/paths";
import { parseInput } from "@/lib/platform/operation";
import { storable } from "@/lib/platform/text";
import { type Approval, approvalNeed, approvalOf, askApproval, termsOf } from "./approval";
import { describeFinding, type Finding, findingOf, lastCallOn, outwardSteps, uncertainStep } from "./journal";
import { inert } from "./markup";
import { isOwn } from "./own-tools";
import { isExposed, permissionsNow } from "./permissions";
import { commit, leave, type Next, type Piece } from "./piece";
import { askWhether, SETTLE_TOOL } from "./reconcile";
import type { Remark } from "./referee";
import { refusalFor, rulingOn } from "./refereeing";
import { folderOf } from "./run";
import { TEXTS } from "./texts";
import { keyOfCall, type Tool, type ToolCall, type ToolResult } from "./tool";
import { whileTouching } from "./touch";
import type { OpenCall } from "./transcript";
import { listsOf } from "./using";
import { type Action, decideVerdict, narrowed, type Refuse, type Risk, type Standing, strictest } from "./verdict";

// Everything that stands between a model's call and its tool: the verdict, hooks, approvals and unknown outcomes.

const REFUSED: Record<Refuse, string> = {
  not_allowed: "Refused: the person's settings do not allow this tool. Go on without it.",
  not_owner: "Refused: only the owner's agents may act on this machine. Go on without it.",
  folder_read_only: "Refused: that folder is granted read-only. Write in your own folder instead.",
  folder_revoked: "Refused: that folder is no longer granted. Go on without it.",
  observing: "Not done, since this rule only observes. It is recorded as what you would do. Go on without it.",
};
const MOVED_ON =
  "Not run: it was waiting for the person, who has written instead. Read their message first. A message cannot approve: if they want it done, call it again and say that the card's button approves it.";
const STILL_UNKNOWN = `Not run: an earlier call's outcome is still unknown. Check it and call ${SETTLE_TOOL}, or ask the person to answer "Did this happen?" under Needs you.`;
const VOIDED =
  "Not run here: its approval is void, since Errand was restored from a backup. The original server may have run it. Check first; if it is still needed, call it again and the person is asked.";
const EXPIRED =
  "Not run: the approval expired with no answer. That is no refusal. Do not ask again now; go on without it, and say what was left undone.";

export type Judgement =
  /** `target` is set for an outward call. `once` is for those, and for a read that carries a secret out. `edited` says that the person changed its arguments. */
  | {
      go: "run";
      verdict: string;
      input: unknown;
      call: ToolCall;
      action: string;
      target?: string;
      once: boolean;
      edited: boolean;
      remarks: Remark[];
    }
  | { go: "no"; verdict: string; state: "refused" | "expired"; output: ToolResult }
  /** `wait` commits, and may find that there is nothing to wait for after all. */
  | { go: "wait"; wait(): Promise<Next> };

const no = (verdict: string, text: string): Judgement => ({ go: "no", verdict, state: "refused", output: { text } });

export async function standingOf({ ctx, user, memory: { run, entries, loaded } }: Piece): Promise<Standing> {
  const now = await permissionsNow(ctx, run);
  const exposed = run.tainted || isExposed(entries) || loaded.some((name) => isOwn(ctx, name));
  return {
    ...narrowed(run.pins, now),
    always: now.always,
    owner: user.owner,
    unattended: run.pins.unattended,
    exposed,
  };
}

/** Models often send null for a field that they mean to leave out. */
function argumentsOf({ arguments: text, broken }: OpenCall, { parameters }: Tool): unknown {
  if (broken)
    throw new Refusal(
      "invalid_input",
      `The arguments were not valid JSON (${broken}). Call it again.`,
      "模型给出的参数不是有效的 JSON。",
    );
  return parameters ? JSON.parse(text) : JSON.parse(text, (_key, value: unknown) => value ?? undefined);
}

/** One for each place that the call touches. `home` is the run's folder, in which a stored one may lie. */
function actionsOf(tool: Tool, facts: Risk, { folders }: Standing, home: string): Action[] {
  const { effect = tool.effect, path = [], reads = [], ...risk } = facts;
  const named = { tool: tool.name, essential: tool.essential };
  const grantedAt = (place: string): string | undefined =>
    folders.find(
      ({ name, path, stored }) =>
        inside("", place).split("/")[0] === `@${name}` ||
        (stored && `${home}/${inside("", place)}/`.startsWith(`${path}/`)),
    )?.name;
  const paths = [path].flat();
  const changes = (paths.length > 0 ? paths : [""]).map(grantedAt).map((folder): Action => {
    // In a granted folder, what is deleted is the person's own and cannot be made again.
    const deletes = folder !== undefined && risk.does === "delete";
    return { ...risk, ...named, folder, ...(deletes ? { effect: "outward", contained: false } : { effect }) };
  });
  return [...changes, ...reads.map((place): Action => ({ ...named, effect: "read", folder: grantedAt(place) }))];
}

function callOf(
  piece: Piece,
  { stepId }: OpenCall,
  { level, lists, folders, exposed }: Standing,
  actions: Action[] = [],
): ToolCall {
  const { ctx, user, lease, memory } = piece;
  const { room } = memory;
  const run = { ...memory.run, pins: { ...memory.run.pins, level, lists, folders } };
  const folder = folderOf(run);
  // Only the folders that the verdict was given are there to be reached.
  const mounts = folders
    .filter(({ name }) => actions.some((action) => action.folder === name))
    .map(({ name, path, stored }) => ({ at: `${folder}/@${name}`, folder: path, stored }));
  const signal = AbortSignal.any([piece.signal, lease.overdue]);
  const files = mountedFiles(ctx.files, mounts, (path, write) =>
    whileTouching(ctx, user.id, { by: "tool", paths: [path] }, write),
  );
  return { ctx: { ...ctx, files }, user, run, folder, stepId, room, exposed, signal };
}

/** The person has written something that the model has not read. An answer to another of its needs is not that. */
export async function movedOn(scope: Scope, { memory }: Piece): Promise<boolean> {
  const where = { threadId: memory.run.threadId, seq: null, quiet: false, NOT: { key: { startsWith: "need:" } } };
  return (await scope.db.entry.count({ where })) > 0;
}

/** Has the run wait with this call open. `open` asks the person, and says whether the answer is still to come. */
async function held(piece: Piece, call: OpenCall, open: (tx: Tx) => Promise<boolean>): Promise<Judgement> {
  if (await movedOn(piece.ctx, piece)) return no("moved_on", MOVED_ON);
  const wait = (): Promise<Next> =>
    commit(piece, async (tx) => {
      piece.memory.tally = { ...piece.memory.tally, held: call.stepId };
      return !(await movedOn(tx, piece)) && (await open(tx)) ? leave(tx, piece, "hold") : "go";
    });
  return { go: "wait", wait };
}

function unapproved({ kind, memory }: Piece, approval: Approval): Judgement | null {
  if (approval.state === "withdrawn") return no("moved_on", MOVED_ON);
  if (approval.state === "refused") {
    const reason = approval.reason === null ? "" : ` They say: ${inert(approval.reason)}\n`;
    return no(
      "refused",
      `Refused by the person.${reason} Do not try it again, or by another way, unless their words ask for that.`,
    );
  }
  if (approval.state !== "expired") return null;
  const { expiry } = termsOf(kind.foreground, memory.run.pins.unattended !== undefined);
  const endings = {
    go_on: undefined,
    stop: { outcome: "stopped" },
    fail: { outcome: "failed", fault: { code: "expired" } },
  } as const;
  return { go: "no", verdict: "expired", state: "expired", output: { text: EXPIRED, turning: endings[expiry] } };
}

/** No outward call starts while an earlier one's outcome is unknown: the person is asked about that one first. */
async function untilKnown(piece: Piece, call: OpenCall, wasHeld: boolean): Promise<Judgement | null> {
  const { ctx, user, memory } = piece;
  if (await uncertainStep(ctx, memory.run)) {
    // A chat must not hang behind a question that may be days old. Its turn's end asks it, if nothing has.
    if (piece.kind.foreground) return no("found_out", STILL_UNKNOWN);
    return held(piece, call, async (tx) => {
      const step = await uncertainStep(tx, memory.run);
      if (step) await askWhether(tx, user, step);
      return step !== undefined;
    });
  }
  const [last] = wasHeld ? await outwardSteps(ctx, memory.run) : [];
  const finding = last && findingOf(last);
  if (!finding || finding.happened === false) return null;
  return no("found_out", `Not run: first read this about your earlier call. ${inert(describeFinding(finding))}`);
}

/** Whether a call may do again what an earlier one has done. A model's own finding does not clear it: only a person's does. */
async function repeats({ ctx, memory: { run } }: Piece, name: string, target: string): Promise<boolean> {
  const earlier = (await outwardSteps(ctx, run)).filter(({ state }) => state !== "failed");
  const doubted = (step: Step | null | undefined, test: (finding: Finding | null) => boolean): boolean =>
    step?.state === "unknown" && test(findingOf(step));
  const onlyModelSaysNo = (finding: Finding | null): boolean => finding?.by === "model" && !finding.happened;
  const same = earlier.find((step) => step.name === name && step.target === target);
  return (
    // Whatever follows the model's own "no" is likely another try, however it is addressed.
    doubted(earlier[0], onlyModelSaysNo) ||
    doubted(same, (finding) => finding?.happened !== false || finding.by === "model") ||
    // Handing the work to another thread must not get round the doubt.
    doubted(
      await lastCallOn(ctx, run.userId, name, storable(target)),
      (finding) => !finding || onlyModelSaysNo(finding),
    )
  );
}

/** A path that looks like a granted folder's, and is none, must not seem to have been written there. */
async function refuseUngranted({ ctx, folder, run }: ToolCall, path: string): Promise<void> {
  const [top = ""] = inside("", path).split("/");
  if (run.pins.folders.some(({ name }) => top === `@${name}`)) return;
  const place = inside(folder, top);
  if (!top.startsWith("@") || (await ctx.files.stat(place)) || (await ctx.files.list(place)).length > 0) return;
  throw new Refusal(
    "not_found",
    `No folder ${top} is granted to you. Only the person can grant one, in Settings.`,
    `文件夹 ${top} 没有授权，可以在设置里授权。`,
  );
}

/** Decides what becomes of a call. It commits nothing of the run's, so several reads may be judged at once. */
export async function judge(piece: Piece, standing: Standing, open: OpenCall, tool: Tool): Promise<Judgement> {
  const { ctx, user } = piece;
  const { run, tally } = piece.memory;
  if (tally.voided === open.stepId) return no("void", VOIDED);
  const wasHeld = tally.held === open.stepId;
  const approval = wasHeld ? await approvalOf(ctx, user.id, open.stepId) : null;
  const closed = approval && unapproved(piece, approval);
  if (closed) return closed;

  const edit = approval?.state === "approved" ? approval.edit : undefined;
  const given = edit ?? argumentsOf(open, tool);
  const input = parseInput(tool.input, given);
  const risk = (await tool.assess?.(input, callOf(piece, open, standing))) ?? tool.risk?.(input) ?? {};
  const actions = actionsOf(tool, risk, standing, folderOf(run));
  // What a contained call did can be seen in its folders, so nobody is ever asked whether it happened.
  const outward = actions.some(({ effect }) => effect === "outward");
  const target = outward && (!risk.contained || risk.outbound) ? (risk.target ?? "") : undefined;
  const again = target !== undefined && (await repeats(piece, tool.name, target));
  const restored = target !== undefined && tally.restored;
  const verdict = strictest(actions.map((action) => decideVerdict(standing, { ...action, repeats: again, restored })));
  const narrowing = run.pins.using?.find((guide) => !tool.essential && !allows(listsOf([guide]), tool.name));
  if (verdict.ruling === "refuse" && narrowing)
    return no(
      "skill",
      `Refused: the skill ${narrowing.name} is in use, and does not allow this tool. Go on without it.`,
    );
  if (verdict.ruling === "refuse") return no(verdict.reason, REFUSED[verdict.reason]);
  for (const hook of ctx.seams.hooks) {
    const objection = await hook.beforeTool?.(ctx, run, tool.name, input);
    if (objection) return no("hook", `Refused: ${objection}`);
  }
  const call = callOf(piece, open, standing, actions);
  for (const path of [risk.path ?? [], risk.reads ?? []].flat()) await refuseUngranted(call, path);
  await tool.vet?.(input, call);
  const unknown = target !== undefined && (await untilKnown(piece, open, wasHeld && !approval));
  if (unknown) return unknown;

  const words = tool.action?.(input) ?? `${tool.name} ${JSON.stringify(given, null, 2)}`;
  const approved = approval?.state === "approved";
  const free = verdict.ruling === "allow" && !approval;
  const ruling = await rulingOn(piece, {
    stepId: open.stepId,
    tool: tool.name,
    input,
    effect: outward ? "outward" : (risk.effect ?? tool.effect),
    essential: tool.essential === true,
    approval: approved ? "given" : free ? "not_needed" : "pending",
  });
  if (ruling?.block) return { go: "no", verdict: "hook", state: "refused", output: refusalFor(ruling.block) };
  // A hook may have taken a minute, in which the person can take a permission away.
  const now = ruling ? await standingOf(piece) : standing;
  if (!isDeepStrictEqual(now, standing)) return judge(piece, now, open, tool);
  if (approved || free)
    return {
      go: "run",
      verdict: approved ? "approved" : verdict.reason,
      input,
      call,
      action: words,
      target,
      once: outward || risk.outbound === true,
      edited: edit !== undefined,
      remarks: ruling?.notes ?? [],
    };
  return held(piece, open, async (tx) => {
    const asked = { stepId: open.stepId, tool: tool.name, input: given, action: words, target: risk.target };
    if (verdict.ruling === "ask") await askApproval(tx, user, run, asked, verdict);
    return (await approvalOf(tx, user.id, open.stepId))?.state === "open";
  });
}

/** Called as a held call gets its result, after which its approval could only mislead. */
export async function release(tx: Tx, piece: Piece, verdict: string | undefined): Promise<void> {
  const { user, memory } = piece;
  const reason = TEXTS[user.locale].withdrawn[verdict === "moved_on" ? "movedOn" : "notNeeded"];
  await withdraw(tx, user.id, { subject: memory.run.threadId, kind: approvalNeed.name }, reason);
  await withdraw(
    tx,
    user.id,
    { subject: memory.run.threadId, key: { startsWith: keyOfCall(memory.tally.held ?? "") } },
    reason,
  );
  memory.tally = { ...memory.tally, held: null };
}
