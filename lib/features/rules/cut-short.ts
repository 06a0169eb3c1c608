import { stopRun } from "@/lib/core/runs/lifecycle";
import { stop } from "@/lib/features/tasks/tasks";
import type { Tx } from "@/lib/platform/ctx";
import type { Firing } from "@/lib/platform/db/generated/client";
import type { Actor } from "@/lib/platform/operation";
import { countFailure, type Ending, endFiring } from "./ending";
import { saveFiring } from "./firings";
import { CHECK, lockRule, type StoredRule } from "./rule";
import { taskOf } from "./task";

const MINUTE_MS = 60_000;
/** Over a check's own time limit: enough for a slot, retries and an approval. */
const CHECK_SLACK_MS = 90 * MINUTE_MS;
/** Under a day, so that a daily task that still waits gives way to the next. */
const TASK_MS = 20 * 60 * MINUTE_MS;

/** A firing that waits for background work to be resumed, and has no run yet. */
export const isUnstarted = ({ threadId, taskId }: Firing): boolean => threadId === null && taskId === null;

/** Whether work that began then has been held up so long, by an outage or a person, that it is about the past. */
export function isStale({ kind, options }: StoredRule, since: Date, now: Date): boolean {
  const freshMs = kind === "task" ? TASK_MS : options.timeLimitMinutes * MINUTE_MS + CHECK_SLACK_MS;
  return now.getTime() - since.getTime() > freshMs;
}

/** Stops a running firing of a locked rule, records this ending for it, and gives the rule as it then is. */
export async function cutShort(
  tx: Tx,
  user: Actor,
  rule: StoredRule,
  firing: Firing,
  ending: Ending,
): Promise<StoredRule> {
  if (isUnstarted(firing)) return endFiring(tx, user, rule, firing, ending);
  const task = await taskOf(tx, firing);
  // The run's own end charges the firing, and records it as stopped.
  if (task) await stop(tx, user, task);
  if (firing.threadId)
    await stopRun(tx, user, { id: firing.threadId, userId: user.id, agentId: rule.agentId, kind: CHECK });
  const ended = await saveFiring(tx, firing, { outcome: ending.outcome, reason: ending.reason });
  const after = (await lockRule(tx, user.id, rule.id)) ?? rule;
  return ending.outcome === "failed" ? countFailure(tx, user, after, ended) : after;
}
