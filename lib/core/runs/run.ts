import { z } from "zod";
import { LEVELS, type Level } from "@/lib/core/agents/level";
import { ModelSet } from "@/lib/core/agents/model-choice";
import { ToolLists } from "@/lib/core/agents/tool-lists";
import type { Ctx, Scope, Tx } from "@/lib/platform/ctx";
import { inside, workspaceOf } from "@/lib/platform/files/paths";
import type { FileRef } from "@/lib/platform/files/types";
import type { Actor } from "@/lib/platform/operation";
import type { Fault } from "./fault";
import { Family, type Toolset } from "./own-tools";
import type { Referee } from "./referee";
import type { Revision } from "./revision";
import type { Guide, Tool, ToolResult } from "./tool";
import type { Touch, Untouch } from "./touch";
import type { Input } from "./transcript";
import { InUse } from "./using";
import type { Permissions } from "./verdict";

export type RunState = "queued" | "running" | "waiting" | "ended";

/** Why a run is queued, from the first to be served to the last. */
export const CAUSES = ["person", "new", "recovery"] as const;
export type Cause = (typeof CAUSES)[number];

export type Outcome = { outcome: "done" | "stopped" } | { outcome: "failed"; fault: Fault };

/** What becomes of a run that cannot simply go on. */
export type Turning = Outcome | "wait";

export type RunRef = {
  id: string;
  userId: string;
  agentId: string;
  threadId: string;
  kind: string;
  /** The conversation, task or firing that its thread belongs to. */
  subject: string;
};

export type Contender = { id: string; threadId: string; agentId: string; state: string; cause: string; seq: number };

/** What a run's needs say that they are about. */
export const About = z.object({ title: z.string(), taskId: z.string().optional(), ruleId: z.string().optional() });

const Folders = z.array(
  z.object({
    name: z.string(),
    path: z.string(),
    access: z.enum(["none", "read", "write"]),
    stored: z.boolean().optional(),
  }),
);

/** The lists and granted folders that one run handed on to another. */
export const Inherited = z.object({ lists: z.array(ToolLists), folders: Folders });

/** What a run keeps from its start. */
export type Pins = {
  models: ModelSet;
  level: Level;
  /** Relative to the agent's workspace; empty for the workspace itself. */
  folder: string;
  /** Subjects of the budgets that it draws on. Their limits are read live. */
  budgets: string[];
  timeLimitMs: number;
  /** Where anything that it must tell the person goes. */
  conversationId: string;
  system: string;
  /** No person started it. One that only observes is told that its refused calls are recorded. */
  unattended?: "acting" | "observing";
  /** An outside agent asked for it, so it writes only in its own folder. */
  outsider?: boolean;
  /** Others read its replies, so it is shown nothing of the person's from outside this conversation. */
  group?: boolean;
  /** What it works for, where that holds grants of its own. */
  holder?: string;
  about?: z.infer<typeof About>;
  /** The project whose instructions, files and memories it has. */
  project?: string;
  /** On-demand tools that its requests list from the start. */
  loads?: string[];
  /** Instructions that the person chose for it by name, which it starts with. */
  guides?: string[];
  /** Those that are in use. It is the one pin that grows while the run goes on. */
  using?: InUse[];
  /** Of the user's own tools, those that it can load and call. */
  families?: Family[];
  /** False spares it its kind's `prepare`. */
  prepare?: boolean;
  /** It works for another run, and never has more than that one gave it. `folder` is that one's. */
  inherited?: z.infer<typeof Inherited> & { folder: string };
};

export type ActiveRun = RunRef & {
  pins: Pins & Permissions & { tools: string[] };
  /** It has read text from outside. */
  tainted: boolean;
};

export const StoredPins: z.ZodType<ActiveRun["pins"]> = z.object({
  models: ModelSet,
  level: z.enum(LEVELS),
  lists: z.array(ToolLists).default([]),
  folders: Folders.default([]),
  folder: z.string(),
  budgets: z.array(z.string()),
  timeLimitMs: z.number(),
  conversationId: z.string(),
  system: z.string(),
  unattended: z.enum(["acting", "observing"]).optional(),
  outsider: z.boolean().optional(),
  group: z.boolean().optional(),
  holder: z.string().optional(),
  about: About.optional(),
  project: z.string().optional(),
  loads: z.array(z.string()).optional(),
  guides: z.array(z.string()).optional(),
  using: z.array(InUse).optional(),
  families: z.array(Family).optional(),
  prepare: z.boolean().optional(),
  inherited: Inherited.extend({ folder: z.string() }).optional(),
  tools: z.array(z.string()),
});

/** The run's folder, as a path of the storage port. */
export function folderOf({ userId, agentId, pins }: Pick<ActiveRun, "userId" | "agentId" | "pins">): string {
  const workspace = workspaceOf(userId, agentId);
  return pins.folder ? inside(workspace, pins.folder) : workspace;
}

/** A reply that calls no tool. `id` is its step's. */
export type Words = { id: string; text: string; truncated: boolean; files: FileRef[] };

/** What `prepare` knows. `patient` says that a connection error may be waited out. */
export type Preparing = { ctx: Ctx; user: Actor; run: ActiveRun; signal: AbortSignal; patient: boolean };

/** How a run opens: with a first input if it has none yet, or by ending with no model call. */
export type Opening = Outcome | { input?: Input; untrusted: boolean };

export type RunKind = {
  name: string;
  /** A person is watching: it is served before background work, and its text is streamed. */
  foreground: boolean;
  /** The thread's first input stays word for word when history is compacted. */
  keepsFirstInput: boolean;
  /** Compacts history beyond this, however large the window: every call pays for all of it. */
  historyTokens?: number;
  /** The ids of the queued runs that have a slot, given the user's queued and running ones. All do, if absent. */
  admit?(scope: Scope, userId: string, runs: Contender[]): Promise<string[]>;
  /** Null when there is no model to run on. */
  pin(tx: Tx, user: Actor, run: RunRef): Promise<Pins | null>;
  /** Work before its first model call, which may use the network. The function that it gives runs in a transaction. */
  prepare?(preparing: Preparing): Promise<"unreachable" | ((tx: Tx) => Promise<Opening>)>;
  /** Asked in the commit that begins a model call, with whether input has just entered. False queues the run again. */
  ready?(tx: Tx, run: ActiveRun, news: boolean): Promise<boolean>;
  /** The files that go with words which call no tool. Looked up before their commit, which can reach no files. */
  filesOf?(ctx: Ctx, run: ActiveRun, text: string): Promise<FileRef[]>;
  /** The model called no tool. To go on, tell the thread something. */
  idle(tx: Tx, user: Actor, run: ActiveRun, words: Words): Promise<Turning | "continue">;
  /** A budget is spent. */
  exhausted(tx: Tx, user: Actor, run: ActiveRun): Promise<Turning>;
  ended(tx: Tx, user: Actor, run: RunRef, outcome: Outcome): Promise<void>;
};

/** `input` is what the run works on now. `earlier` are the hook's own notes that the model still sees. */
export type Sight = { input: string; earlier: string[] };

/** An empty `text` adds no note. */
export type Facts = Pick<Input, "text" | "untrusted" | "fleeting"> & { revision?: Revision };

export type Hook = {
  /** Adds to what a new run pins, after the hooks before it. It may narrow the level, never widen it. */
  pin?(tx: Tx, user: Actor, run: RunRef, pins: Pins): Promise<Pins>;
  /**
   * Facts that change between turns. They enter the thread just before the person's input, after a background run's
   * opening, and after a summary.
   */
  context?(scope: Scope, user: Actor, run: ActiveRun, sight: Sight): Promise<Facts | null>;
  started?(tx: Tx, run: ActiveRun): Promise<void>;
  /** A reason to refuse the call. A hook can only narrow the verdict. */
  beforeTool?(scope: Scope, run: ActiveRun, tool: string, input: unknown): Promise<string | null>;
  /** A file tool or a program is about to change files of this machine. */
  touching?(ctx: Ctx, userId: string, touch: Touch): Promise<Untouch | null>;
  afterTool?(tx: Tx, run: ActiveRun, tool: string, result: ToolResult): Promise<void>;
  /** Work of the run's that goes on outside its steps. The run is not done before it has read how that ended. */
  pending?(scope: Scope, run: RunRef): Promise<Pending | null>;
  ended?(tx: Tx, run: RunRef, outcome: Outcome): Promise<void>;
  /** For what must be asked outside Errand. One hook at most has it. */
  referee?: Referee;
};

/** `text` tells the model of it. With `waits` the run can only wait; without, it has news to read. */
export type Pending = { text: string; waits: boolean };

export async function pendingOf(scope: Scope, run: RunRef): Promise<Pending | null> {
  for (const hook of scope.seams.hooks) {
    const pending = await hook.pending?.(scope, run);
    if (pending) return pending;
  }
  return null;
}

declare module "@/lib/platform/ctx" {
  interface Seams {
    runKinds: readonly RunKind[];
    tools: readonly Tool[];
    toolsets: readonly Toolset[];
    guides: readonly Guide[];
    hooks: readonly Hook[];
  }
}

export function kindOf(scope: Scope, run: { kind: string }): RunKind {
  const kind = scope.seams.runKinds.find(({ name }) => name === run.kind);
  if (!kind) throw new Error(`unknown run kind ${run.kind}`);
  return kind;
}
