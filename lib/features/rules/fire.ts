import { requireAgent } from "@/lib/core/agents/agents";
import { say } from "@/lib/core/conversations/messages";
import { openNeeds } from "@/lib/core/needs/needs";
import { setBudget, toMicros } from "@/lib/core/runs/budgets";
import { dropThread } from "@/lib/core/runs/lifecycle";
import { heldRuns } from "@/lib/core/runs/limit-job";
import { aboutLimit } from "@/lib/core/runs/limit-texts";
import { createThread, resume } from "@/lib/core/runs/threads";
import type { Tx } from "@/lib/platform/ctx";
import type { Firing } from "@/lib/platform/db/generated/client";
import type { Actor } from "@/lib/platform/operation";
import { escapeMarkdown, oneLine } from "@/lib/platform/text";
import { cutShort, isStale, isUnstarted } from "./cut-short";
import { type Ending, offerToAct, pauseIfSpent } from "./ending";
import { zoneOf } from "./fields";
import { type Occasion, record, runningFiring, saveFiring } from "./firings";
import { runBudget, thisMonth } from "./money";
import { CHECK, keyOf, type StoredRule, subjectOf } from "./rule";
import { describeInstant } from "./schedule/describe";
import { startTask, taskOf } from "./task";
import { TEXTS } from "./texts";
import { type Reminding, topicOf } from "./topic";

/** A reminder says that it is late from here on. */
const LATE_MS = 60_000;
const KEPT_THREADS = 20;

function asWritten(tx: Tx, { locale }: Actor, rule: StoredRule): Reminding {
  const conversation = { id: rule.conversationId, userId: rule.userId };
  const subject = subjectOf(rule);
  const { caller } = rule;
  return {
    // Its name comes first, where no markup of its own can hide it.
    text: caller ? `${TEXTS[locale].setBy(escapeMarkdown(oneLine(caller)))}\n\n${rule.text}` : rule.text,
    // Only the person's own reminders pass quiet hours and the daily cap.
    say: (key, text) => say(tx, conversation, key, { class: caller ? "result" : "reminder", text, subject }),
  };
}

async function remind(tx: Tx, user: Actor, rule: StoredRule, occasion: Occasion): Promise<Firing | undefined> {
  const timezone = zoneOf(rule);
  const late = tx.clock.now().getTime() - occasion.dueAt.getTime() > LATE_MS;
  const due = (): string => describeInstant(occasion.dueAt, timezone, user.locale);
  const reminding = (await topicOf(tx, rule)?.remind(tx, user, rule)) ?? asWritten(tx, user, rule);
  if (typeof reminding === "string")
    return (await record(tx, rule, [occasion], { outcome: "skipped", reason: reminding }))[0];
  const text = late ? `${reminding.text}\n\n${TEXTS[user.locale].late(due(), timezone)}` : reminding.text;
  const outcome = rule.mode === "act" ? "sent" : "would_send";
  const [firing] = await record(tx, rule, [occasion], { outcome, message: text });
  if (firing && outcome === "sent") await reminding.say(keyOf(firing), text);
  await offerToAct(tx, user, rule);
  return firing;
}

/** The firing keeps its outcome and its cost. */
export async function dropFiringThread(tx: Tx, userId: string, id: string, threadId: string): Promise<void> {
  await dropThread(tx, userId, threadId);
  await tx.db.firing.updateMany({ where: { id, userId }, data: { threadId: null } });
  tx.live.changed(tx, userId);
}

/** Drops the threads of all but the rule's latest firings. */
export async function pruneThreads(tx: Tx, rule: StoredRule, kept: number): Promise<void> {
  const where = { ruleId: rule.id, userId: rule.userId, threadId: { not: null } };
  for (const { id, threadId } of await tx.db.firing.findMany({ where, orderBy: { seq: "desc" }, skip: kept }))
    if (threadId) await dropFiringThread(tx, rule.userId, id, threadId);
}

async function startCheck(tx: Tx, rule: StoredRule, firing: Firing, budget: number): Promise<Firing> {
  const { userId, agentId } = rule;
  await pruneThreads(tx, rule, KEPT_THREADS - 1);
  await setBudget(tx, userId, keyOf(firing), budget);
  const thread = await createThread(tx, { userId, agentId, kind: CHECK, subject: firing.id });
  await resume(tx, thread, "new");
  return saveFiring(tx, firing, { threadId: thread.id });
}

/** Starts the run of a firing that has none, to the words that hold now. */
export async function start(tx: Tx, user: Actor, rule: StoredRule, unstarted: Firing): Promise<Firing> {
  const { mode, wording } = rule;
  const same = unstarted.mode === mode && unstarted.wording === wording;
  const firing = same ? unstarted : await saveFiring(tx, unstarted, { mode, wording });
  const { spent, limit } = await thisMonth(tx, rule);
  const usual = toMicros(await runBudget(tx, user.id, rule.kind, rule.options.runBudgetUsd));
  const budget = Math.max(Math.min(usual, limit - spent), 0);
  // An observing task rule rehearses as a check, since a task would ask and deliver.
  if (rule.kind === "task" && mode === "act") return startTask(tx, user, rule, firing, budget);
  return startCheck(tx, rule, firing, budget);
}

async function threadIdOf(tx: Tx, firing: Firing): Promise<string> {
  return firing.threadId ?? (await taskOf(tx, firing))?.threadId ?? "";
}

/** Why an open firing has got no further, if it waits for a limit. */
async function shortOf(tx: Tx, user: Actor, open: Firing): Promise<string | null> {
  const [run] = await heldRuns(tx, user.id, [await threadIdOf(tx, open)]);
  return aboutLimit(run?.blockedOn ?? null, "skipped", user.locale);
}

/** How a firing that is still open ends when the next one comes. Null if it goes on, and the next is skipped. */
async function givesWay(tx: Tx, user: Actor, rule: StoredRule, open: Firing, paused: boolean): Promise<Ending | null> {
  const t = TEXTS[user.locale].reasons;
  if (isUnstarted(open)) return { outcome: "skipped", reason: t.backgroundPaused };
  if (!isStale(rule, open.createdAt, tx.clock.now())) return null;
  const short = await shortOf(tx, user, open);
  if (short) return { outcome: "skipped", reason: short };
  const threadId = await threadIdOf(tx, open);
  // An approval has an expiry of its own, which counts as no failure.
  const asked = await openNeeds(tx, user.id, { subject: threadId });
  const waits = (await tx.db.run.count({ where: { threadId, state: "waiting" } })) > 0;
  if (waits && asked.some(({ expiresAt }) => expiresAt === null)) return { outcome: "failed", reason: t.unanswered };
  return { outcome: "skipped", reason: paused ? t.backgroundPaused : t.stale };
}

/** Does what a locked rule asks, once for this occasion, whatever its trigger. Undefined if that was done before. */
export async function fire(tx: Tx, user: Actor, before: StoredRule, occasion: Occasion): Promise<Firing | undefined> {
  if (before.kind === "reminder") return remind(tx, user, before, occasion);
  const t = TEXTS[user.locale].reasons;
  const skip = async (reason: string): Promise<Firing | undefined> =>
    (await record(tx, before, [occasion], { outcome: "skipped", reason }))[0];

  const { backgroundPaused } = await requireAgent(tx, user.id, before.agentId);
  const open = await runningFiring(tx, before);
  const ending = open && (await givesWay(tx, user, before, open, backgroundPaused));
  if (open && !ending)
    return skip(backgroundPaused ? t.backgroundPaused : ((await shortOf(tx, user, open)) ?? t.overlap));
  const rule = open && ending ? await cutShort(tx, user, before, open, ending) : before;
  if (rule.pausedBy === "failures" && before.state === "active") return skip(t.paused);

  const { spent, limit } = await thisMonth(tx, rule);
  if (spent >= limit) {
    await pauseIfSpent(tx, user, rule, occasion.key);
    return skip(t.monthSpent);
  }
  const [firing] = await record(tx, rule, [occasion], { outcome: "running" });
  return firing && !backgroundPaused ? start(tx, user, rule, firing) : firing;
}
