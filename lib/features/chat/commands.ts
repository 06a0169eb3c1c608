import { plain } from "@/lib/core/accounts/fields";
import { isOnWeb, updateConversation } from "@/lib/core/conversations/conversations";
import { stopWaiting } from "@/lib/core/conversations/screening";
import { type Need, needOf, openNeeds, titled } from "@/lib/core/needs/needs";
import { gistOf } from "@/lib/core/outbox/short";
import { force } from "@/lib/core/outbox/undelivered";
import { stopRun } from "@/lib/core/runs/lifecycle";
import { templatesHelp } from "@/lib/features/extensions/templates/listing";
import type { BuiltIn } from "@/lib/features/extensions/templates/names";
import { dayIn, planCommand } from "@/lib/features/planner/daily/chat";
import { doneCommand, numbersIn, todoCommand } from "@/lib/features/planner/items/commands";
import { holdRule, openRule, pause } from "@/lib/features/rules/changes";
import { confirmationOf, scheduleOf } from "@/lib/features/rules/confirmation";
import { RuleText } from "@/lib/features/rules/fields";
import { nameOf as ruleName, subjectOf } from "@/lib/features/rules/rule";
import { readReminder } from "@/lib/features/rules/schedule/remind";
import { TEXTS as RULE_TEXTS } from "@/lib/features/rules/texts";
import { findRules, STANDING } from "@/lib/features/rules/views";
import { CHAT } from "@/lib/features/tasks/chat-tools";
import { nameOf, requireTask, stop } from "@/lib/features/tasks/tasks";
import { TEXTS as TASK_TEXTS } from "@/lib/features/tasks/texts";
import { findTasks, OPEN, type Task } from "@/lib/features/tasks/views";
import type { Tx } from "@/lib/platform/ctx";
import type { Conversation } from "@/lib/platform/db/generated/client";
import { Refusal } from "@/lib/platform/errors";
import { type Words, words } from "@/lib/platform/i18n";
import { type Actor, parseInput } from "@/lib/platform/operation";
import { clip, escapeMarkdown, oneLine } from "@/lib/platform/text";
import { languageCommand, loginCommand, zoneCommand } from "./account-commands";
import { compactCommand, howIn } from "./compact";
import { TEXTS } from "./texts";

/** What code says back. `subject` is what a reply to it is about. */
export type Reply = string | { text: string; subject?: string; needId?: string; threadId?: string; outside?: boolean };

type Given = { argument: string; messageId: string };

/** Gives its reply. It calls no model, so it works when the model does not. */
type ChatCommand = (tx: Tx, user: Actor, conversation: Conversation, given: Given) => Promise<Reply>;

const LONGEST_STOP = 200;
const LONGEST_NAME = 40;
const LISTED_RULES = 30;
/** These wait for no hook, so that one which is broken cannot keep the person from stopping work or mending it. */
const URGENT = ["stop", "tasks", "help", "login"];

const bullets = (lines: string[]): string => lines.map((line) => `- ${line}`).join("\n");

async function stopTurn(tx: Tx, user: Actor, { threadId, userId, agentId }: Conversation): Promise<boolean> {
  return threadId !== null && stopRun(tx, user, { id: threadId, userId, agentId, kind: CHAT });
}

/** Others read a group, so its commands show only its own work. */
const within = ({ id, group }: Conversation): { conversationId?: string } => (group ? { conversationId: id } : {});

function requireWithin(conversation: Conversation, work: { conversationId: string }): void {
  if (conversation.group && work.conversationId !== conversation.id)
    throw new Refusal(
      "forbidden",
      "That was not started in this group. Write to me privately.",
      "它不是在这个群里发起的，请私聊我。",
    );
}

async function ruleLines(tx: Tx, user: Actor, conversation: Conversation): Promise<string[]> {
  const { states, modes } = RULE_TEXTS[user.locale];
  const rules = await findRules(tx, user, { ...STANDING, ...within(conversation) }, LISTED_RULES + 1);
  const lines = rules.slice(0, LISTED_RULES).map((rule) => {
    const unusual = [rule.state === "paused" && states.paused, rule.mode === "observe" && modes.observe];
    const trigger = rule.schedule ? scheduleOf(rule.schedule, user.locale) : escapeMarkdown(rule.description);
    return [escapeMarkdown(ruleName(rule)), trigger, ...unusual].filter(Boolean).join(" · ");
  });
  return rules.length > LISTED_RULES ? [...lines, TEXTS[user.locale].moreRules] : lines;
}

/** Shows a need here, to be answered. One that is waiting to be asked here is let go instead, so that it comes once. */
async function bringUp(tx: Tx, conversation: Conversation, need: Need): Promise<Reply> {
  const { id, userId } = conversation;
  const where = { conversationId: id, needId: need.id, state: { in: ["pending", "held"] } };
  const queued = isOnWeb(conversation) ? null : await tx.db.message.findFirst({ where, select: { id: true } });
  if (!queued) return { text: titled(need.title, need.text), needId: need.id };
  await force(tx, userId, id, queued.id);
  return "";
}

const COMMANDS = new Map<string, ChatCommand>(
  Object.entries({
    help: async (tx, user, { group }) => `${TEXTS[user.locale].help}\n\n${await templatesHelp(tx, user, group)}`.trim(),

    async tasks(tx, user, conversation) {
      const own = within(conversation);
      const tasks = [
        ...(await findTasks(tx, user.id, { ...own, ...OPEN }, 30)),
        ...(await findTasks(tx, user.id, { ...own, NOT: OPEN }, 5)),
      ];
      const { status } = TASK_TEXTS[user.locale];
      const lineOf = (task: Task["workers"][number]): string =>
        `${escapeMarkdown(nameOf(task))} · ${status[task.status]}`;
      const lines = tasks.map((task) => [task, ...(task.open ? task.workers : [])].map(lineOf).join("\n  - "));
      return bullets([...lines, ...(await ruleLines(tx, user, conversation))]) || TEXTS[user.locale].noTasks;
    },

    async needs(tx, user, conversation, { argument }) {
      const t = TEXTS[user.locale];
      const needs = (await openNeeds(tx, user.id, within(conversation))).slice(-30).map((row) => needOf(tx, user, row));
      const chosen = needs[Number(plain(argument)) - 1];
      if (chosen) return bringUp(tx, conversation, chosen);
      const lines = needs.map(({ title, text }, index) => {
        const { body } = gistOf({ class: "need", text: titled(title, text) });
        return `${index + 1}. **${escapeMarkdown(title)}** ${escapeMarkdown(clip(oneLine(body), 200))}`;
      });
      return lines.length > 0 ? `${lines.join("\n")}\n\n${t.showNeed}` : t.noNeeds;
    },

    async remind(tx, user, { id: conversationId, agentId }, { argument, messageId }) {
      const { schedule, text } = readReminder(argument, { now: tx.clock.now(), timezone: user.timezone });
      const draft = { kind: "reminder", text: parseInput(RuleText, text), schedule, agentId, conversationId } as const;
      const rule = await openRule(tx, user, `message:${messageId}`, draft);
      return { text: await confirmationOf(tx, user, rule, "made"), subject: subjectOf(rule) };
    },

    async stop(tx, user, conversation, { argument }) {
      const t = TEXTS[user.locale];
      if (!argument) {
        const stopped = [await stopWaiting(tx, conversation.id), await stopTurn(tx, user, conversation)];
        return stopped.includes(true) ? t.stoppedReply : t.stopWhich;
      }
      const [, mark, digits] = /^([#r]?)\s*(\d{1,9})[.。]?$/i.exec(plain(argument)) ?? [];
      if (!digits) return t.stopWhich;
      if (mark?.toLowerCase() === "r") {
        const held = await holdRule(tx, user, { number: Number(digits) });
        requireWithin(conversation, held);
        const rule = await pause(tx, user, held);
        return { text: await confirmationOf(tx, user, rule, "changed"), subject: subjectOf(rule) };
      }
      const task = await requireTask(tx, user.id, { number: Number(digits) });
      requireWithin(conversation, task);
      const name = escapeMarkdown(nameOf(task));
      return (await stop(tx, user, task)) ? TASK_TEXTS[user.locale].stopped(name) : t.alreadyEnded(name);
    },

    zone: (tx, user, _conversation, { argument }) => zoneCommand(tx, user, argument),
    language: (tx, user, _conversation, { argument }) => languageCommand(tx, user, argument),
    login: loginCommand,
    todo: todoCommand,
    done: doneCommand,
    plan: planCommand,
    compact: compactCommand,

    async new(tx, user, conversation) {
      await stopTurn(tx, user, conversation);
      await updateConversation(tx, conversation.id, { threadId: null });
      return TEXTS[user.locale].fresh;
    },
    // A name that is not in that list could be a template's.
  } satisfies Partial<Record<BuiltIn, ChatCommand>>),
);

/** What a chat app offers when the person types a slash. */
export const COMMAND_MENU: { name: string; description: Words }[] = [
  { name: "tasks", description: words("Tasks and rules", "查看任务和规则") },
  { name: "needs", description: words("What waits for you", "查看等你处理的事") },
  { name: "todo", description: words("List or add to-dos", "查看或添加待办") },
  { name: "plan", description: words("Today's plan", "查看今日计划") },
  { name: "remind", description: words("Set a reminder", "设一个提醒") },
  { name: "stop", description: words("Stop a task, a rule or my reply", "停止任务、规则或当前回复") },
  { name: "new", description: words("Start afresh", "开始新话题") },
  { name: "compact", description: words("Summarise earlier messages", "把较早的消息写成摘要") },
  { name: "help", description: words("How this works", "使用说明") },
];

/** The command in a message, as people type it: any case, full-width, with or without a space. Null for ordinary talk. */
export function commandIn(text: string): { run: ChatCommand; argument: string; urgent: boolean } | null {
  const [head = "", typed = ""] = /^\s*[/／]([a-zａ-ｚ]+)/i.exec(text) ?? [];
  const name = plain(typed).toLowerCase();
  // As typed, since a reminder is sent in the person's own characters.
  const argument = text.slice(head.length).trim();
  const run = COMMANDS.get(name);
  // "/new york weather" and "/tasks/plan.md" are talk: only these take more.
  const fits =
    argument === "" ||
    name === "remind" ||
    (name === "todo" && !/^[/.\w-]/.test(text.slice(head.length))) ||
    (name === "done" && numbersIn(argument).length > 0) ||
    (name === "plan" && dayIn(argument) !== undefined) ||
    (name === "compact" && howIn(argument) !== undefined) ||
    (name === "needs" && /^\d{1,2}$/.test(plain(argument))) ||
    ((name === "zone" || name === "language") && argument.length <= LONGEST_NAME) ||
    (name === "stop" && argument.length <= LONGEST_STOP);
  return run && fits ? { run, argument, urgent: URGENT.includes(name) } : null;
}
