import type { z } from "zod";
import type { Config } from "@/lib/platform/config";
import type { Ctx, Tx } from "@/lib/platform/ctx";
import type { Actor } from "@/lib/platform/operation";
import type { ActiveRun, Pins, Turning } from "./run";
import type { InUse } from "./using";
import type { Effect, Permissions, Risk } from "./verdict";

/** Characters of a tool's output that a model sees. The rest goes to a file. */
export const PREVIEW_LENGTH = 20_000;

/** What a tool knows about its call. Identity comes from here, never from the model's arguments. */
export type ToolCall = {
  ctx: Ctx;
  user: Actor;
  /** Its level, lists and folders are those that hold for this call. */
  run: ActiveRun;
  /** The run's folder, as a path of the storage port. */
  folder: string;
  /** The same when a crash makes the call run again. */
  stepId: string;
  /** Characters of output that the model will see: PREVIEW_LENGTH, or less for a small context. */
  room: number;
  /** Text from outside is in what the model sees, so it may be in the arguments too. */
  exposed: boolean;
  /** Aborts on stop, on shutdown, and when the run's time is up. */
  signal: AbortSignal;
};

/** A line that code, not the model, tells the person about what a tool did. */
export type Receipt = {
  text: string;
  threadId?: string;
  subject?: string;
  /** It says all that the run's earlier ones of its subject did, and takes their place. */
  replaces?: boolean;
};

export type ToolResult = {
  text: string;
  /** The text came from outside, such as a page. The model is shown it as data. */
  untrusted?: boolean;
  /** Parts of the text came from outside, and are marked as data already. */
  tainting?: boolean;
  /** Errand's own words on what to do next. They follow the text as a note, since a model obeys nothing in data. */
  advice?: string;
  /** Images for the model to look at, relative to the run's folder. */
  images?: string[];
  receipt?: Receipt | Receipt[];
  /** On-demand tools that the thread's requests list from now on. */
  loads?: string[];
  /** A guide that is in use for the rest of the run. */
  takesUp?: InUse;
  /** It changed the user's zone or language, which the calls after it must follow. */
  changedUser?: boolean;
  /** Ends the run or makes it wait. */
  turning?: Turning;
};

export type ToolOutput = string | ToolResult;

/**
 * The call cannot finish before the person has answered, and nothing of it is under way. It stays open, and is judged and
 * run again when the run goes on. `hold` asks them, under keys from `keyOfCall`, and says whether an answer is still to come.
 */
export type Held = { hold(tx: Tx): Promise<boolean> };

/** Starts the keys of a held call's needs, which are withdrawn when it gets its result. */
export const keyOfCall = (stepId: string): string => `call:${stepId}:`;

/** What a tool is on this machine, for a run with these pins. */
export type Briefing = (pins: Pins & Permissions) => string;

export type Tool<Input = unknown> = {
  name: string;
  description: string;
  input: z.ZodType<Input>;
  /** What models are shown in place of `input`, where another program checks the arguments. Nulls then reach it. */
  parameters?: Record<string, unknown>;
  /** The most that a call can do. An outward one is journalled, and is never run twice. */
  effect: Effect;
  /** The run kinds that have it. All, if absent. */
  kinds?: readonly string[];
  /** The run kinds whose requests list it only once `tool_search` has loaded it. */
  onDemand?: readonly string[];
  /** No request lists it, or names it, until a result loads it. */
  unlisted?: boolean;
  /** It reaches what is the person's alone, so no run of a group chat has it. */
  personal?: boolean;
  /** No run that works for another has it. */
  notInherited?: boolean;
  /** The loop itself needs it, so no allow or ask list applies. */
  essential?: boolean;
  /** It may end the run, so it goes after the calls that came with it. */
  last?: boolean;
  /** False on a host where it cannot work. No run has it there. */
  available?(config: Config): boolean;
  /** It goes in the system prompt, or with the tool when `tool_search` loads it. */
  briefing?(ctx: Ctx, user: Actor): Promise<Briefing>;
  risk?(input: Input): Risk;
  /** In place of `risk`, where the facts depend on who calls or on this machine. It may refuse, as `vet` does. */
  assess?(input: Input, call: ToolCall): Promise<Risk>;
  /** The whole of what a call would do, for a person to approve. Its name and arguments, if absent. */
  action?(input: Input): string;
  /** Refuses a call that cannot work, before the person is asked about it. */
  vet?(input: Input, call: ToolCall): Promise<void>;
  /**
   * Throw a Refusal that says what to try next. To change rows, return a function: it runs in the step's transaction.
   * From an outward call, a Refusal says that it surely had no effect, and any other error that nobody knows.
   */
  run(input: Input, call: ToolCall): Promise<ToolOutput | Held | ((tx: Tx) => Promise<ToolOutput>)>;
};

/** Instructions that `tool_search` loads on demand, with the tools in `loads`. A run without the first has no guide. */
export type Guide = { name: string; description: string; text: string; loads?: readonly string[] };

/** Infers the input's type for `run`, and erases it for the list of tools. */
export function defineTool<Input>(tool: Tool<Input>): Tool {
  return tool;
}
