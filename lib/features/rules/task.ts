import { filesOf } from "@/lib/core/conversations/messages";
import { withdraw } from "@/lib/core/needs/needs";
import { toUsd } from "@/lib/core/runs/budgets";
import type { Outcome } from "@/lib/core/runs/run";
import { failureNeed } from "@/lib/features/tasks/needs";
import { bodyOf } from "@/lib/features/tasks/report";
import type { Sponsor } from "@/lib/features/tasks/sponsor";
import { openTask } from "@/lib/features/tasks/tasks";
import type { Scope, Tx } from "@/lib/platform/ctx";
import type { Firing, Message, Task } from "@/lib/platform/db/generated/client";
import type { Actor } from "@/lib/platform/operation";
import { charge, type Ending, endFiring, endingFor } from "./ending";
import { latestFirings, saveFiring } from "./firings";
import { taskOrigin } from "./prompts";
import { keyOf, lockRule, type StoredRule, saveRule, subjectOf, titleOf } from "./rule";
import { TEXTS } from "./texts";

/** A passing failure says nothing only if the rule tries again by then. An hour more allows for a clock change. */
const SOON_MS = 25 * 3_600_000;

export async function taskOf(scope: Scope, firing: Firing | undefined): Promise<Task | null> {
  return firing?.taskId ? scope.db.task.findFirst({ where: { id: firing.taskId, userId: firing.userId } }) : null;
}

/** The latest, so that it holds any correction that the person asked for. */
async function resultOf(scope: Scope, { userId, threadId }: Task): Promise<Message | null> {
  const where = { userId, threadId, class: "result" };
  const result = await scope.db.message.findFirst({ where, orderBy: { seq: "desc" } });
  return result && { ...result, text: bodyOf(result.text) };
}

export async function startTask(
  tx: Tx,
  user: Actor,
  rule: StoredRule,
  firing: Firing,
  budget: number,
): Promise<Firing> {
  const [previous] = await latestFirings(tx, rule, { taskId: { not: null } });
  const failed = previous?.outcome === "failed" && (await taskOf(tx, previous));
  if (failed)
    await withdraw(
      tx,
      user.id,
      { subject: failed.threadId, kind: failureNeed.name },
      TEXTS[user.locale].withdrawn.ranAgain,
    );

  const [sent] = await latestFirings(tx, rule, { outcome: { in: ["sent"] } });
  const delivered = await taskOf(tx, sent);
  const last = delivered && (await resultOf(tx, delivered));
  const task = await openTask(tx, user, {
    key: keyOf(firing),
    agentId: rule.agentId,
    conversationId: rule.conversationId,
    projectId: rule.projectId,
    using: rule.using,
    title: titleOf(rule),
    goal: rule.text,
    caller: rule.caller,
    budgetUsd: toUsd(budget),
    level: "workspace",
    unattended: true,
    brief: { words: [], recent: [], origin: taskOrigin(rule, firing, last) },
    untrusted: Boolean(last),
    files: [...rule.options.files, ...(last ? filesOf(last) : [])],
  });
  return saveFiring(tx, firing, { taskId: task.id });
}

export async function endingOf(tx: Tx, user: Actor, task: Task, ending: Outcome): Promise<Ending> {
  if (ending.outcome === "failed") return endingFor(ending.fault, user);
  if (ending.outcome === "stopped") return { outcome: "skipped", reason: TEXTS[user.locale].reasons.stopped };
  return { outcome: "sent", reason: null, message: (await resultOf(tx, task))?.text ?? null };
}

/** Ends a firing with its task. */
export const ruleSponsor: Sponsor = {
  async pins(scope, task) {
    const where = { taskId: task.id, userId: task.userId, decision: null };
    const firing = await scope.db.firing.findFirst({ where, include: { rule: { select: { wording: true } } } });
    if (!firing) return null;
    // An old task that is continued has the rule's grants only while the rule is as it was then.
    const { ruleId, wording, rule } = firing;
    return { holder: wording === rule.wording ? subjectOf({ id: ruleId }) : undefined, ruleId };
  },

  async ended(tx, user, task, outcome) {
    const found = await tx.db.firing.findFirst({ where: { taskId: task.id, userId: user.id, decision: null } });
    const rule = found && (await lockRule(tx, user.id, found.ruleId));
    if (!found || !rule) return false;
    if (found.outcome !== "running") {
      // The person retried it. What they have it do once it has delivered is the task's spend, not the rule's.
      if (found.outcome !== "sent") await charge(tx, user, rule, found);
      if (found.outcome !== "sent" && outcome.outcome === "done") {
        await saveFiring(tx, found, await endingOf(tx, user, task, outcome));
        await saveRule(tx, rule, { failures: 0 });
      }
      return false;
    }
    const after = await endFiring(tx, user, rule, found, await endingOf(tx, user, task, outcome));
    const soon = after.dueAt !== null && after.dueAt.getTime() - tx.clock.now().getTime() <= SOON_MS;
    const passing = outcome.outcome === "failed" && ["passing", "expired"].includes(outcome.fault.code);
    // A missing login has a need of its own, one for the site.
    const told = outcome.outcome === "failed" && outcome.fault.code === "login";
    return after.state !== rule.state || (passing && soon) || told;
  },
};
