// What a hook is told. docs/hooks.md promises these fields to people's scripts.
import { z } from "zod";
import type { ActiveRun, RunRef } from "@/lib/core/runs/run";
import type { Tool } from "@/lib/core/runs/tool";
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

type Sampled = Pick<Tool, "name"> & Partial<Pick<Tool, "input" | "effect">>;

/** The text in each of a tool's required fields, so that a script finds what it looks for. */
function sampleInput({ input }: Sampled, text: string): object {
  if (!input || !("shape" in input)) return { text };
  const fields = Object.entries(input.shape as Record<string, z.ZodType>);
  return Object.fromEntries(
    fields.flatMap(([name, field]) => (field.safeParse(undefined).success ? [] : [[name, text]])),
  );
}

/** For "Try it". `text` stands for the message, the run's input, or the tool's arguments and output. */
export function sampleOf(type: HookPoint, user: Actor, at: Date, tool: Sampled, text: string): Event {
  const run = { id: "test", kind: "chat", title: null, taskId: null, ruleId: null, unattended: false };
  const call = { id: "test", name: tool.name, input: sampleInput(tool, text) };
  const message: MessageFacts = { id: "test", text, files: [], quote: null, shared: null, edited: false, taskId: null };
  const facts = {
    message: { message },
    run_start: { run, input: text },
    before_tool: { run, tool: { ...call, effect: tool.effect ?? "outward", approval: "not_needed" } },
    after_tool: { run, tool: { ...call, state: "ok", output: text } },
    run_end: { run, outcome: "done", failure: null, costUsd: 0 },
  };
  const place = { agentId: "assistant", conversationId: "test", group: false };
  return eventOf(type, user, at, place, { test: true, ...facts[type] });
}
