import { updateConversation } from "@/lib/core/conversations/conversations";
import { needOf, openNeeds } from "@/lib/core/needs/needs";
import { stopRun } from "@/lib/core/runs/lifecycle";
import { nameOf, requireTask, stop } from "@/lib/features/tasks/tasks";
import { TEXTS as TASK_TEXTS } from "@/lib/features/tasks/texts";
import { findTasks, OPEN } from "@/lib/features/tasks/views";
import type { Tx } from "@/lib/platform/ctx";
import type { Conversation } from "@/lib/platform/db/generated/client";
import type { Actor } from "@/lib/platform/operation";
import { clip, escapeMarkdown, oneLine } from "@/lib/platform/text";
import { CHAT } from "./kind";
import { TEXTS } from "./texts";

/** Gives its reply. It calls no model, so it works when the model does not. */
type ChatCommand = (tx: Tx, user: Actor, conversation: Conversation, argument: string) => Promise<string>;

const LONGEST_COMMAND = 200;

const bullets = (lines: string[]): string => lines.map((line) => `- ${line}`).join("\n");

async function stopTurn(tx: Tx, user: Actor, { threadId, userId, agentId }: Conversation): Promise<boolean> {
  return threadId !== null && stopRun(tx, user, { id: threadId, userId, agentId, kind: CHAT });
}

const COMMANDS = new Map<string, ChatCommand>(
  Object.entries({
    help: async (_tx, user) => TEXTS[user.locale].help,

    async tasks(tx, user) {
      const tasks = [...(await findTasks(tx, user.id, OPEN, 30)), ...(await findTasks(tx, user.id, { NOT: OPEN }, 5))];
      const { status } = TASK_TEXTS[user.locale];
      return (
        bullets(tasks.map((task) => `${escapeMarkdown(nameOf(task))} · ${status[task.status]}`)) ||
        TEXTS[user.locale].noTasks
      );
    },

    async needs(tx, user) {
      const needs = (await openNeeds(tx, user.id)).slice(-30).map((row) => needOf(tx, user, row));
      const lines = needs.map(({ title, text }) => `**${escapeMarkdown(title)}** ${clip(oneLine(text), 200)}`);
      return bullets(lines) || TEXTS[user.locale].noNeeds;
    },

    async stop(tx, user, conversation, argument) {
      const t = TEXTS[user.locale];
      if (!argument) return (await stopTurn(tx, user, conversation)) ? t.stoppedReply : t.stopWhich;
      const digits = /^#?\s*(\d{1,9})[.。]?$/.exec(argument)?.[1];
      if (!digits) return t.stopWhich;
      const task = await requireTask(tx, user.id, { number: Number(digits) });
      const name = escapeMarkdown(nameOf(task));
      return (await stop(tx, user, task)) ? TASK_TEXTS[user.locale].stopped(name) : t.alreadyEnded(name);
    },

    async new(tx, user, conversation) {
      await stopTurn(tx, user, conversation);
      await updateConversation(tx, conversation.id, { threadId: null });
      return TEXTS[user.locale].fresh;
    },
  } satisfies Record<string, ChatCommand>),
);

/** The command in a message, as people type it: any case, full-width, with or without a space. Null for ordinary talk. */
export function commandIn(text: string): { run: ChatCommand; argument: string } | null {
  if (text.length > LONGEST_COMMAND) return null;
  const [, name = "", argument = ""] = /^\/([a-z]+)\s*(.*)$/is.exec(text.normalize("NFKC").trim()) ?? [];
  const run = COMMANDS.get(name.toLowerCase());
  // "/new york weather" and "/tasks/plan.md" are talk: only /stop takes more.
  return run && (argument === "" || name.toLowerCase() === "stop") ? { run, argument } : null;
}
