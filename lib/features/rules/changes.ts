import { z } from "zod";
import { defineSetting } from "@/lib/core/accounts/setting";
import { requireAgent } from "@/lib/core/agents/agents";
import { dropGrants } from "@/lib/core/agents/grants";
import { requireLent, requireUsable } from "@/lib/core/agents/loans";
import { isGroup, webConversation } from "@/lib/core/conversations/conversations";
import { withdraw } from "@/lib/core/needs/needs";
import { dropBudget, setBudget, toMicros } from "@/lib/core/runs/budgets";
import { lockThread } from "@/lib/core/runs/threads";
import { type InUse, narrowing } from "@/lib/core/runs/using";
import { projectOfWork } from "@/lib/features/projects/work";
import { wakeSources } from "@/lib/features/sources/source";
import type { Scope, Tx } from "@/lib/platform/ctx";
import { Refusal } from "@/lib/platform/errors";
import { inside } from "@/lib/platform/files/paths";
import { newId } from "@/lib/platform/ids";
import type { Actor } from "@/lib/platform/operation";
import { observedAsk, pausedAsk, spentAsk } from "./asks";
import { ownDates } from "./calendar";
import { cutShort } from "./cut-short";
import { catchUp, goingOnAfter, goingOnFrom, LISTENING } from "./due";
import { pauseIfSpent } from "./ending";
import { type Changes, DEFAULT_OPTIONS, type Draft, type Kind, type Options } from "./fields";
import { pruneThreads } from "./fire";
import { runningFiring } from "./firings";
import { granteeOf } from "./grants";
import { thisMonth } from "./money";
import {
  lockRule,
  requireRule,
  type StoredRule,
  saveRule,
  storedRule,
  subjectOf,
  type Which,
  wakeRules,
  wakeWorkload,
} from "./rule";
import { firstRun } from "./schedule/next";
import { resolveSchedule, type Schedule, type ScheduleInput } from "./schedule/schedule";
import { taskOf } from "./task";
import { TEXTS } from "./texts";
import { changedListen, firstListen, isRefocused } from "./workloads/listen";
import { stopTasks } from "./workloads/matters";
import { triageSubjectOf } from "./workloads/money";

/** Of a user's checks and task rules that have not ended. Reminders cost nothing, and have no limit. */
const MOST_PAID = 100;

/** The highest number of a deleted rule. It is not given again, since a chat may still speak of it. */
const deletedNumber = defineSetting("deletedRule", z.int(), 0);

const FOR: Record<keyof Options, Kind[]> = {
  pages: ["check"],
  model: ["check"],
  timeLimitMinutes: ["check"],
  files: ["task"],
  runBudgetUsd: ["check", "task"],
  monthlyBudgetUsd: ["check", "task"],
};

const same = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

/** Refuses an option that this kind would ignore. */
export function optionsFor(kind: Kind, before: Options, changes: Changes): Options {
  const options = { ...before };
  for (const name of Object.keys(FOR) as (keyof Options)[]) {
    if (changes[name] === undefined || same(changes[name], before[name])) continue;
    if (!FOR[name].includes(kind))
      throw new Refusal("invalid_input", `${name}: a ${kind} rule takes none.`, `${name}：这种规则不能设置这一项。`);
    Object.assign(options, { [name]: changes[name] });
  }
  return { ...options, files: options.files.map(({ path, size }) => ({ path: inside("", path), size })) };
}

/** The stored schedule and its first instant. Refuses one that has none to come. */
export async function plan(
  scope: Scope,
  user: Actor,
  input: ScheduleInput,
  timezone = user.timezone,
): Promise<{ schedule: Schedule; dueAt: Date }> {
  const now = scope.clock.now();
  const schedule = resolveSchedule(input, { now, timezone });
  return { schedule, dueAt: firstRun(schedule, now, await ownDates.read(scope, user.id)) };
}

async function checkPlaces(
  tx: Tx,
  user: Actor,
  agentId: string,
  { conversationId: id, model }: Changes,
): Promise<void> {
  if (model) requireLent(await requireUsable(tx, user.id, model.providerId), model);
  if (id === undefined || (await tx.db.conversation.count({ where: { id, userId: user.id, agentId } })) > 0) return;
  throw new Refusal("not_found", "conversationId: this agent has no such conversation.", "这个助手没有所选的对话。");
}

async function makeRoom(tx: Tx, user: Actor, kind: Kind): Promise<void> {
  if (kind === "reminder") return;
  const where = { userId: user.id, kind: { in: ["check", "task"] }, state: { not: "ended" } };
  if ((await tx.db.rule.count({ where })) < MOST_PAID) return;
  throw new Refusal(
    "conflict",
    `There are ${MOST_PAID} checks and task rules, which is the limit. Delete one first.`,
    `检查和定时任务已有 ${MOST_PAID} 条，达到上限了。请先删除一条。`,
  );
}

type Beginning = Pick<StoredRule, "trigger" | "state" | "pausedBy" | "dueAt" | "mode"> & { heard?: number };

async function beginning(tx: Tx, user: Actor, draft: Draft): Promise<Beginning> {
  const { kind, listen, mode } = draft;
  if (!listen) {
    if (!draft.schedule)
      throw new Refusal("invalid_input", "schedule: a rule needs one.", "schedule：规则需要设置时间。");
    const { schedule, dueAt } = await plan(tx, user, draft.schedule);
    return { trigger: { type: "schedule", schedule }, mode: mode ?? "act", ...goingOnFrom(dueAt) };
  }
  if (kind !== "task" || draft.schedule)
    throw new Refusal(
      "invalid_input",
      "listen: only a task rule with no schedule can listen to a source.",
      "listen：只有不设时间的任务规则才能监听事件源。",
    );
  return { ...(await firstListen(tx, user, draft.agentId, listen)), mode: mode ?? "observe", ...LISTENING };
}

/** Stores a rule. A repeated key gives the first. `projectId` and `using` are those of the run which makes it. */
export async function openRule(
  tx: Tx,
  user: Actor,
  key: string,
  draft: Draft & { projectId?: string; using?: InUse[] },
): Promise<StoredRule> {
  const { agentId, kind, text } = draft;
  const userId = user.id;
  const begun = await beginning(tx, user, draft);
  // Its lock also has the user's new rules take their numbers in turn.
  await wakeRules(tx, userId, begun.dueAt ?? undefined);
  const earlier = await tx.db.rule.findUnique({ where: { userId_key: { userId, key } } });
  if (earlier) return storedRule(earlier);
  await requireAgent(tx, userId, agentId);
  await checkPlaces(tx, user, agentId, draft);
  await makeRoom(tx, user, kind);
  const last = await tx.db.rule.findFirst({ where: { userId }, orderBy: { number: "desc" }, select: { number: true } });
  const conversationId = draft.conversationId ?? (await webConversation(tx, userId, agentId)).id;
  const project = kind === "reminder" ? null : await projectOfWork(tx, { ...draft, userId, conversationId });
  const data = {
    ...{
      id: newId(),
      userId,
      agentId,
      key,
      number: Math.max(last?.number ?? 0, await deletedNumber.read(tx, userId)) + 1,
      kind,
      text,
      caller: user.caller,
      using: kind === "reminder" ? [] : narrowing(draft.using),
    },
    ...begun,
    conversationId,
    projectId: project?.id,
    options: optionsFor(kind, DEFAULT_OPTIONS, draft),
    createdAt: tx.clock.now(),
  };
  tx.live.changed(tx, userId);
  return storedRule(await tx.db.rule.create({ data }));
}

async function reread(tx: Tx, rule: StoredRule): Promise<StoredRule> {
  return (await lockRule(tx, rule.userId, rule.id)) ?? rule;
}

/** Locks a rule that is about to be changed. An instant that has come gets its firing first, or it would have none. */
export async function holdRule(tx: Tx, user: Actor, which: Which): Promise<StoredRule> {
  const found = await requireRule(tx, user.id, which);
  // Its run's job first, as that run's own commits lock them, in case the change stops it.
  const firing = await runningFiring(tx, found);
  const threadId = firing?.threadId ?? (await taskOf(tx, firing ?? undefined))?.threadId;
  if (threadId) await lockThread(tx, threadId, user.id);
  if (found.trigger.type === "event") {
    // Whatever changes, its source may be needed again, and the events that wait are judged afresh.
    await wakeSources(tx, user.id);
    await wakeWorkload(tx, found);
  }
  await wakeRules(tx, user.id);
  let rule = await reread(tx, found);
  while (rule.dueAt && rule.dueAt <= tx.clock.now()) {
    await catchUp(tx, user, rule);
    rule = await reread(tx, rule);
  }
  return rule;
}

async function settled(tx: Tx, user: Actor, rule: StoredRule, kinds: { name: string }[]): Promise<void> {
  for (const { name } of kinds)
    await withdraw(tx, user.id, { subject: subjectOf(rule), kind: name }, TEXTS[user.locale].withdrawn.changed);
}

async function stopFiring(tx: Tx, user: Actor, rule: StoredRule): Promise<StoredRule> {
  if (rule.trigger.type === "event") return stopTasks(tx, user, rule).then(() => reread(tx, rule));
  const firing = await runningFiring(tx, rule);
  return firing
    ? cutShort(tx, user, rule, firing, { outcome: "skipped", reason: TEXTS[user.locale].reasons.stopped })
    : rule;
}

/** Makes a paused rule active from now on, or ends it if no instant is left. */
async function reactivate(tx: Tx, user: Actor, rule: StoredRule): Promise<StoredRule> {
  await settled(tx, user, rule, [pausedAsk, spentAsk]);
  return saveRule(tx, rule, { ...goingOnAfter(rule, tx.clock.now(), await ownDates.read(tx, user.id)), failures: 0 });
}

export async function resume(tx: Tx, user: Actor, rule: StoredRule): Promise<StoredRule> {
  if (rule.state === "active") return rule;
  const { spent, limit } = await thisMonth(tx, rule);
  if (spent >= limit && rule.pausedBy === "budget") {
    throw new Refusal(
      "conflict",
      "Its budget for this month is spent. It goes on by itself on the 1st, or when you raise that budget.",
      "这条规则本月的预算已用完。下月 1 日会自动恢复，调高每月预算也可以立即恢复。",
    );
  }
  if (rule.trigger.type === "schedule")
    firstRun(rule.trigger.schedule, tx.clock.now(), await ownDates.read(tx, user.id));
  await pauseIfSpent(tx, user, await reactivate(tx, user, rule), `resumed:${newId()}`);
  return reread(tx, rule);
}

export async function pause(tx: Tx, user: Actor, rule: StoredRule): Promise<StoredRule> {
  if (rule.state === "ended") throw new Refusal("conflict", "This rule has ended.", "这条规则已经结束了。");
  await settled(tx, user, rule, [pausedAsk, spentAsk]);
  const paused = await saveRule(tx, rule, { state: "paused", pausedBy: "person", dueAt: null });
  // A task that is under way has its own Stop.
  return rule.trigger.type === "event" || (await runningFiring(tx, rule))?.taskId
    ? paused
    : stopFiring(tx, user, paused);
}

/** Sets this month's limit, and lets a rule that the old one paused go on. */
export async function setMonthLimit(tx: Tx, user: Actor, rule: StoredRule, limit: number): Promise<StoredRule> {
  const { subject, period, spent } = await thisMonth(tx, rule);
  await setBudget(tx, user.id, subject, limit, period);
  return rule.pausedBy === "budget" && spent < limit ? reactivate(tx, user, rule) : rule;
}

async function reschedule(tx: Tx, user: Actor, rule: StoredRule, input: ScheduleInput): Promise<StoredRule> {
  if (rule.trigger.type === "event")
    throw new Refusal(
      "invalid_input",
      "schedule: a workload takes none.",
      "schedule：工作流由事件触发，不能设置时间。",
    );
  const old = rule.trigger.schedule;
  const { timezone } = old;
  // An interval that is sent again as it was keeps its rhythm.
  const from = old.type === "every" && input.minutes === old.minutes ? { from: old.from } : {};
  const given = { ...input, ...(input.from ? {} : from) };
  if (
    same(
      resolveSchedule(given, { now: tx.clock.now(), timezone }),
      resolveSchedule(old, { now: tx.clock.now(), timezone }),
    )
  )
    return rule;
  const { schedule, dueAt } = await plan(tx, user, given, timezone);
  if (rule.state === "ended") {
    await makeRoom(tx, user, rule.kind);
    await settled(tx, user, rule, [pausedAsk]);
  }
  return saveRule(tx, rule, {
    trigger: { type: "schedule", schedule },
    ...(rule.state !== "paused" && goingOnFrom(dueAt)),
  });
}

/** What a reminder is about gives it its words, and is private. */
async function checkAbout(tx: Tx, rule: StoredRule, { text, conversationId }: Changes): Promise<void> {
  if (!rule.about) return;
  if (text !== undefined && text !== rule.text)
    throw new Refusal(
      "conflict",
      "text: this reminder has the title of what it is about. Change that instead.",
      "这个提醒的内容就是它所属事项的标题，请直接修改那个标题。",
    );
  if (conversationId && (await isGroup(tx, conversationId)))
    throw new Refusal("forbidden", "conversationId: this reminder is private.", "这个提醒是私人内容，不能发到群里。");
}

/** `using` is that of the chat turn which asks. A model's rewording only adds to a rule's skills, and the person's own lifts them. */
export async function change(
  tx: Tx,
  user: Actor,
  before: StoredRule,
  changes: Changes,
  using?: InUse[],
): Promise<StoredRule> {
  const { text = before.text, mode = before.mode, conversationId = before.conversationId } = changes;
  await checkPlaces(tx, user, before.agentId, same(changes.model, before.options.model) ? { conversationId } : changes);
  await checkAbout(tx, before, changes);
  const options = optionsFor(before.kind, before.options, changes);
  const listening = changes.listen && (await changedListen(tx, user, before, changes.listen));
  const refocused = listening !== undefined && isRefocused(before.trigger, listening.trigger);
  const reworded = text !== before.text || !same(options.pages, before.options.pages) || refocused;
  const silenced = mode === "observe" && before.mode === "act";

  let rule = silenced ? await stopFiring(tx, user, before) : before;
  if (changes.schedule) rule = await reschedule(tx, user, rule, changes.schedule);
  rule = await saveRule(tx, rule, {
    ...{ text, mode, conversationId, options, ...listening },
    ...((reworded || silenced) && { wording: rule.wording + 1 }),
    ...(reworded && { failures: 0 }),
    ...(text !== before.text && { caller: null, using: [] }),
    ...(reworded && using && before.kind !== "reminder" && { using: narrowing([...before.using, ...using]) }),
    ...((reworded || mode !== before.mode) && { digest: null, memo: "" }),
  });
  // They were given for what it was asked to do then.
  if (reworded) await dropGrants(tx, user.id, { ...granteeOf(rule), kind: "always" });
  if (reworded || mode !== before.mode) await settled(tx, user, rule, [observedAsk]);

  const raise = toMicros(options.monthlyBudgetUsd) - toMicros(before.options.monthlyBudgetUsd);
  if (raise === 0) return rule;
  // Any more that it was given this month stays on top.
  const { limit } = await thisMonth(tx, { ...rule, options: before.options });
  return setMonthLimit(tx, user, rule, limit + raise);
}

/** What it said stays in its conversation, and its tasks and files stay too. */
export async function remove(tx: Tx, user: Actor, rule: StoredRule): Promise<void> {
  // Paused first, so that stopping its run raises nothing.
  await stopFiring(tx, user, await saveRule(tx, rule, { state: "paused", pausedBy: "person", dueAt: null }));
  await pruneThreads(tx, rule, 0);
  await withdraw(tx, user.id, { subject: subjectOf(rule) }, TEXTS[user.locale].withdrawn.deleted);
  await dropBudget(tx, user.id, subjectOf(rule));
  if (rule.trigger.type === "event") await dropBudget(tx, user.id, triageSubjectOf(rule));
  await dropGrants(tx, user.id, granteeOf(rule));
  await deletedNumber.write(tx, user.id, Math.max(rule.number, await deletedNumber.read(tx, user.id)));
  await tx.db.rule.deleteMany({ where: { id: rule.id, userId: user.id } });
}
