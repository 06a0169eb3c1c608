import type { z } from "zod";
import type { Scope, Tx } from "@/lib/platform/ctx";
import type { Locale } from "@/lib/platform/i18n";
import type { Actor } from "@/lib/platform/operation";

export type Shown = {
  /** What it is about, such as a task's number and title. Plain text. */
  title: string;
  /** Markdown. */
  text: string;
  options: string[];
  /** Whether the person's own words can answer it. */
  acceptsText: boolean;
  /** Its first two options are yes and no, although it takes words too. */
  yesOrNo?: boolean;
  /** The call that it asks about. An answer may bring an edit of its input. */
  action?: { tool: string; input: unknown };
  /** The option to put forward, counted from 1, such as a question's default. */
  suggested?: number;
  /** The cause is mended in Settings. */
  inSettings?: boolean;
  /** The page on which it is mended. */
  link?: { label: string; path: string };
  taskId?: string;
  ruleId?: string;
};

/** `option` counts from 1, and is null for the person's own words. `text` is those words, or the option's label. */
export type Answer = { option: number | null; text: string; edit?: unknown };

export type OpenNeed<Payload> = { id: string; subject: string; payload: Payload; createdAt: Date };

export type NeedKind<Payload = unknown> = {
  name: string;
  /** The kind that people and the API see, where two features ask the same sort of thing. */
  shownAs?: string;
  /** It tells of a failure and asks no question, so its push may be shortened and merged. */
  failure?: boolean;
  /** It only offers choices under a message. Nothing waits for it, so it is in no list or count, and displaces no question. */
  offer?: boolean;
  /** Its subject is a thread, and it is withdrawn when that thread's run ends. */
  endsWithRun?: boolean;
  payload: z.ZodType<Payload>;
  show(payload: Payload, locale: Locale): Shown;
  /** Of an offer: whether code can act on these words, which are none of its options. Any others go to the chat. */
  understands?(scope: Scope, user: Actor, payload: Payload, text: string): boolean;
  /** Locks what `settle` will change, where others lock that before the need. The same order avoids deadlocks. */
  hold?(tx: Tx, subject: string, userId: string): Promise<void>;
  /** Runs in the transaction that closes the need, so a Refusal here leaves it open. */
  settle(tx: Tx, user: Actor, need: OpenNeed<Payload>, answer: Answer | "expired"): Promise<void>;
};

/** Starts the key of what code says when an offer is taken. The chat's agent is told of it, as of a push. */
export const OFFER_REPLY = "offer:";

/** What it takes to open a need of a kind. */
export type Askable<Payload> = Omit<NeedKind<Payload>, "hold" | "settle">;

declare module "@/lib/platform/ctx" {
  interface Seams {
    needKinds: readonly NeedKind[];
  }
}

/** It is asked in turn, and stays until it is answered. */
export const isQuestion = ({ failure, offer }: NeedKind): boolean => !failure && !offer;

export function needKindOf(scope: Scope, name: string): NeedKind {
  const kind = scope.seams.needKinds.find((candidate) => candidate.name === name);
  if (!kind) throw new Error(`unknown need kind ${name}`);
  return kind;
}
