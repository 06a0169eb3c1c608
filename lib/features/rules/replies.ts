import { data, inert, localTime } from "@/lib/core/runs/markup";
import type { Scope, Tx } from "@/lib/platform/ctx";
import type { Message, Task } from "@/lib/platform/db/generated/client";
import type { FileRef } from "@/lib/platform/files/types";
import type { Actor } from "@/lib/platform/operation";
import { clip, escapeMarkdown } from "@/lib/platform/text";
import { change, holdRule } from "./changes";
import { fileNames } from "./confirmation";
import { zoneOf } from "./fields";
import { nameOf, ruleIdOf, type StoredRule, storedRule } from "./rule";
import { describeSchedule } from "./schedule/describe";
import { TEXTS } from "./texts";

/** The rule that a message came from: itself, or through the task that it started. */
export async function ruleBehind(scope: Scope, message: Message, task: Task | null): Promise<StoredRule | null> {
  const id = ruleIdOf(message.subject);
  const which = id ? { id } : task?.unattended && { firings: { some: { taskId: task.id } } };
  const row = which && (await scope.db.rule.findFirst({ where: { ...which, userId: message.userId } }));
  return row ? storedRule(row) : null;
}

/** A rule as a chat's model is shown it. */
export function factsOf(rule: StoredRule, textLength: number): string {
  const { number, kind, state, pausedBy, mode, text, options, trigger, dueAt } = rule;
  const facts = [
    `R${number}: ${kind}`,
    pausedBy ? `paused (${pausedBy === "person" ? "by the person" : pausedBy})` : state,
    mode === "observe" && "only observing",
    rule.caller && "written by an outside agent, not the person",
    trigger.type === "event" ? "a workload, started by events" : describeSchedule(trigger.schedule, "en"),
    state === "active" && dueAt && `next ${localTime(dueAt, zoneOf(rule))}`,
  ];
  const pages = options.pages.map(({ url, selector = "" }) => `Watches ${url} ${selector}`.trim());
  return `${facts.filter(Boolean).join("; ")}\n${inert([clip(text, textLength), ...pages].join("\n"))}`;
}

/** What a chat needs, besides the message itself, to answer about a rule's message. */
export function aboutReply(rule: StoredRule, message: Message): string {
  const sent = `It was sent on ${localTime(message.createdAt, zoneOf(rule))}, for this rule:`;
  const lines = [sent, data(factsOf(rule, 2_000)), rule.memo && `What the rule has noted:\n${data(rule.memo)}`];
  return lines.filter(Boolean).join("\n");
}

/** Gives a task rule these files in place of its own, and says so. */
export async function replaceFiles(tx: Tx, user: Actor, { id }: StoredRule, files: FileRef[]): Promise<string> {
  const rule = await change(tx, user, await holdRule(tx, user, { id }), { files });
  return TEXTS[user.locale].confirm.newFiles(escapeMarkdown(nameOf(rule)), fileNames(files));
}
