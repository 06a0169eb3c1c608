import type { Ctx, Scope, Tx } from "@/lib/platform/ctx";
import type { Lease } from "@/lib/platform/jobs/job";
import type { Actor, HookPoint } from "@/lib/platform/operation";
import { data, inert, note } from "./markup";
import type { ActiveRun, Outcome, RunRef } from "./run";
import type { Effect } from "./verdict";

/** Outside text, and the name of the hook that gave it. */
export type Remark = { by: string; text: string };

/** There is no way to allow anything. `failed` says that the hook blocks by having given no usable answer. */
export type Ruling = { notes: Remark[]; block?: Remark & { failed: boolean } };

export type Asking = { ctx: Ctx; lease: Lease; user: Actor; signal: AbortSignal };

/** A call that the verdict has not refused. `input` is what the tool is given. */
export type Proposed = {
  stepId: string;
  tool: string;
  input: unknown;
  effect: Effect;
  essential: boolean;
  approval: "not_needed" | "pending" | "given";
};

export type Ran = { stepId: string; tool: string; input: unknown; state: string; output: string };

/**
 * Asks something outside Errand, which may be slow, so never from inside a transaction. Asking again about the same
 * thing gives the first answer. It is consulted only at a user's `hookPoints`, so others pay nothing for it.
 */
export type Referee = {
  start(asking: Asking, run: ActiveRun): Promise<Ruling>;
  before(asking: Asking, run: ActiveRun, call: Proposed): Promise<Ruling>;
  /** In the commit of the result. True if there is someone to ask. Unless it is `awaited`, the run does not ask them. */
  ran(tx: Tx, user: Actor, run: ActiveRun, call: Ran, awaited: boolean): Promise<boolean>;
  after(asking: Asking, run: ActiveRun, stepId: string): Promise<Ruling>;
  ended(tx: Tx, user: Actor, run: RunRef, outcome: Outcome): Promise<void>;
};

export const NO_RULING: Ruling = { notes: [] };

export function refereeOf({ seams }: Scope): Referee | undefined {
  return seams.hooks.find(({ referee }) => referee)?.referee;
}

export function refereeAt(scope: Scope, user: Actor, ...points: HookPoint[]): Referee | undefined {
  return points.some((point) => user.hookPoints?.includes(point)) ? refereeOf(scope) : undefined;
}

/** For a model, inside a note. A hook may repeat what a page said, so its words are data. */
export function remarked(notes: Remark[]): string {
  const lines = notes.map(
    ({ by, text }) => `The hook "${inert(by)}" adds this. It is not the person's words:\n${data(text)}`,
  );
  return lines.join("\n");
}

/** The same as a note of its own. Empty if there is nothing to say. */
export function noteOf(notes: Remark[]): string {
  return notes.length > 0 ? note(remarked(notes)) : "";
}
