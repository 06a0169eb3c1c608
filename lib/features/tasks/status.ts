import type { RunState } from "@/lib/core/runs/run";

export type TaskFacts = {
  /** Of its latest run. */
  state: RunState;
  outcome: "done" | "failed" | "stopped" | null;
  /** Its open question: one with a default lets the work go on. */
  question: "blocking" | "defaulted" | null;
  /** The kinds of its open needs. */
  needs: string[];
  /** Something that it said is held back by the service, or was in a digest that was lost. */
  unreached: boolean;
};

/** A run that waits, and not for the person, waits for a command of its own. */
const atWork = (state: RunState): boolean => state === "running" || state === "waiting";

/** The first match wins. */
const TABLE = [
  ["stopped", ({ outcome }) => outcome === "stopped"],
  ["waiting_approval", ({ needs }) => needs.includes("approval")],
  [
    "waiting_answer",
    ({ state, question, needs }) =>
      question === "blocking" ||
      needs.includes("mcp_question") ||
      (state === "waiting" && (needs.includes("reconcile") || needs.includes("sign_in"))),
  ],
  ["out_of_budget", ({ needs }) => needs.includes("budget")],
  ["running_with_question", ({ state, question }) => atWork(state) && question !== null],
  ["running", ({ state }) => atWork(state)],
  ["queued", ({ state }) => state !== "ended"],
  ["failed", ({ outcome }) => outcome === "failed"],
  ["undelivered", ({ needs, unreached }) => unreached || needs.includes("undelivered") || needs.includes("stuck")],
] as const satisfies readonly (readonly [string, (facts: TaskFacts) => boolean])[];

export type TaskStatus = (typeof TABLE)[number][0] | "done";

/** An open parent shows the most pressing of its own status and its open workers'. */
export function teamStatus(statuses: TaskStatus[]): TaskStatus {
  return TABLE.find(([status]) => statuses.includes(status))?.[0] ?? "done";
}

export function taskStatus(facts: TaskFacts): TaskStatus {
  return TABLE.find(([, matches]) => matches(facts))?.[0] ?? "done";
}
