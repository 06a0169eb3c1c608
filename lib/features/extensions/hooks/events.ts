// What a hook is told. docs/hooks.md promises these fields to people's scripts.
import { z } from "zod";
import type { ActiveRun, RunRef } from "@/lib/core/runs/run";
import { type Actor, HOOK_POINTS, type HookPoint } from "@/lib/platform/operation";

/** An event, before it has the id of one hook's call. */
export const Event = z.looseObject({ type: z.enum(HOOK_POINTS) });
export type Event = z.infer<typeof Event>;

/** `key` names its cause. `about` goes in the log, and for a tool is what `tools` is matched against. */
export type Occasion = { key: string; about: string; event: Event };

export type MessageFacts = {
  id: string;
  text: string;
  files: { path: string; size: number }[];
  /** The words that it replies to. */
  quote: string | null;
  /** Someone else's words that came with it. */
  shared: string | null;
  edited: boolean;
  /** The task on whose page it was written. */
  taskId: string | null;
};

export type Place = { agentId: string; conversationId: string | null; group: boolean };

export function eventOf(type: HookPoint, { id, name }: Actor, at: Date, place: Place, facts: object): Event {
  return { type, at: at.toISOString(), user: { id, name }, ...place, ...facts };
}

/** A run that was stopped in the queue has no pins. */
export function runEvent(
  type: HookPoint,
  user: Actor,
  at: Date,
  { id, kind, agentId, pins }: RunRef & { pins?: ActiveRun["pins"] },
  facts: object,
): Event {
  const { title = null, taskId = null, ruleId = null } = pins?.about ?? {};
  const place = { agentId, conversationId: pins?.conversationId ?? null, group: pins?.group ?? false };
  const run = { id, kind, title, taskId, ruleId, unattended: pins?.unattended !== undefined };
  return eventOf(type, user, at, place, { run, ...facts });
}

/** For "Try it". `text` stands for the message, the run's input or the tool's output. */
export function sampleOf(type: HookPoint, user: Actor, at: Date, tool: string, text: string): Event {
  const run = { id: "test", kind: "chat", title: null, taskId: null, ruleId: null, unattended: false };
  const call = { id: "test", name: tool, input: { text } };
  const message: MessageFacts = { id: "test", text, files: [], quote: null, shared: null, edited: false, taskId: null };
  const facts = {
    message: { message },
    run_start: { run, input: text },
    before_tool: { run, tool: { ...call, effect: "read", approval: "not_needed" } },
    after_tool: { run, tool: { ...call, state: "ok", output: text } },
    run_end: { run, outcome: "done", failure: null, costUsd: 0 },
  };
  const place = { agentId: "assistant", conversationId: "test", group: false };
  return eventOf(type, user, at, place, { test: true, ...facts[type] });
}
