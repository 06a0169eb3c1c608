import type { Level } from "@/lib/core/agents/level";
import type { Risk, Tool } from "./tool";

export type Verdict = {
  allow: boolean;
  reason: "reads" | "bookkeeping" | "own_folder" | "full" | "read_only" | "not_full";
};

/** The one decision on whether a tool call may run. */
export function decideVerdict(level: Level, effect: Tool["effect"], risk: Risk = {}): Verdict {
  if (effect === "read") return { allow: true, reason: "reads" };
  if (effect === "outward")
    return level === "full" ? { allow: true, reason: "full" } : { allow: false, reason: "not_full" };
  if (risk.bookkeeping) return { allow: true, reason: "bookkeeping" };
  return level === "read-only" ? { allow: false, reason: "read_only" } : { allow: true, reason: "own_folder" };
}
