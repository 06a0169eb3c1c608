import { z } from "zod";
import { typedNumber } from "@/lib/core/accounts/fields";
import { settingsOf } from "@/lib/core/accounts/settings";
import { isNamed, requireConversation, webConversation } from "@/lib/core/conversations/conversations";
import { hear, MESSAGE_LIMIT } from "@/lib/core/conversations/messages";
import { waits } from "@/lib/core/conversations/screening";
import { withdraw } from "@/lib/core/needs/needs";
import { readBudgets, setBudget, toMicros } from "@/lib/core/runs/budgets";
import type { Input } from "@/lib/core/runs/transcript";
import type { Tx } from "@/lib/platform/ctx";
import type { Task as TaskRow } from "@/lib/platform/db/generated/client";
import { newId } from "@/lib/platform/ids";
import { type Actor, ById, type Command, command, sizedText } from "@/lib/platform/operation";
import { budgetNeed } from "./needs";
import { budgetOf, followUp, openTask, reportTo, requireTask, retry, stop, Title } from "./tasks";
import { TEXTS } from "./texts";
import { type Task, taskOf } from "./views";
import { holdTeam, resumeFunded } from "./workers/team";

const BudgetUsd = typedNumber(z.number().min(0.000_001).max(1_000));
const Words = sizedText(MESSAGE_LIMIT).regex(/\S/, "must not be empty");
const Id = z.string().max(100);

/** An outside agent's task has the workspace level at most, and at most the budget that the person gives any task. */
async function termsOf(
  tx: Tx,
  { id, caller }: Actor,
  asked = Infinity,
): Promise<Partial<Parameters<typeof openTask>[2]>> {
  if (caller === undefined) return {};
  return { caller, level: "workspace", budgetUsd: Math.min(asked, (await settingsOf(tx, id)).taskBudgetUsd) };
}

export type TaskDraft = { agentId: string; title: string; goal: string; budgetUsd?: number };
export const TaskDraft = z.object({
  agentId: Id,
  title: Title,
  goal: Words,
  budgetUsd: BudgetUsd.optional(),
}) satisfies z.ZodType<TaskDraft>;

export const startTask: Command<TaskDraft, Task> = command(TaskDraft, async (tx, user, input) => {
  const { id: conversationId } = await webConversation(tx, user.id, input.agentId);
  const terms = await termsOf(tx, user, input.budgetUsd);
  // A repeated request never gets here: its Idempotency-Key has a receipt.
  return taskOf(tx, await openTask(tx, user, { ...input, ...terms, conversationId, key: `request:${newId()}` }));
});

export const stopTask: Command<ById, Task> = command(ById, async (tx, user, where) => {
  const task = await requireTask(tx, user.id, where);
  await stop(tx, user, task);
  return taskOf(tx, task);
});

export const retryTask: Command<ById, Task> = command(ById, async (tx, user, where) => {
  const task = await requireTask(tx, user.id, where);
  await retry(tx, user, task);
  return taskOf(tx, task);
});

export type Addition = ById & { content: string; key?: string };
export const Addition = z.object({
  id: Id,
  content: Words,
  key: z.string().min(1).max(100).optional(),
}) satisfies z.ZodType<Addition>;

/** What the person wrote on a task's page. `about` is what hooks added. */
export type Written = { key: string; input: Input; conversationId: string; about?: string };

/** Stores it. Null if its key has come before, or if it waits for hooks, whose job then passes it on. */
export async function hearFor(
  tx: Tx,
  user: Actor,
  task: TaskRow,
  { content: text, key: chosen = newId() }: Addition,
  toWorkers = false,
): Promise<Written | null> {
  const key = `task:${task.id}:${chosen}`;
  // A named conversation is on the web too, and may hold the folder that the task works in.
  const own = await requireConversation(tx, user.id, task.conversationId);
  const conversation = isNamed(own) ? own : await webConversation(tx, user.id, task.agentId);
  const message = await hear(tx, conversation, key, { text, threadId: task.threadId });
  if (!message || (await waits(tx, user, message, { taskId: task.id, toWorkers }))) return null;
  return { key, input: { text, messageId: message.id }, conversationId: conversation.id };
}

export async function passToTask(tx: Tx, user: Actor, id: string, written: Written): Promise<void> {
  const task = await requireTask(tx, user.id, { id });
  await followUp(tx, user, task, written.key, written.input, written.about);
  await reportTo(tx, task, written.conversationId);
}

/** Like a reply to one of its messages, for a task that has said nothing yet. A repeated `key` sends nothing more. */
export const continueTask: Command<Addition, Task> = command(Addition, async (tx, user, addition) => {
  const task = await requireTask(tx, user.id, { id: addition.id });
  const heard = await hearFor(tx, user, task, addition);
  if (heard) await passToTask(tx, user, task.id, heard);
  return taskOf(tx, task);
});

/** A worker's budget is its parent's. */
export const updateTask: Command<ById & { budgetUsd: number }, Task> = command(
  z.object({ id: Id, budgetUsd: BudgetUsd }),
  async (tx, user, { id, budgetUsd }) => {
    const task = await requireTask(tx, user.id, { id });
    const team = await holdTeam(tx, task);
    const budget = budgetOf(team.lead.id);
    await setBudget(tx, user.id, budget, toMicros(budgetUsd));
    if ((await readBudgets(tx, user.id, [budget])).every(({ spent, limit }) => spent < limit)) {
      const asked = await withdraw(
        tx,
        user.id,
        { subject: team.lead.threadId, kind: budgetNeed.name },
        TEXTS[user.locale].withdrawn.raised,
      );
      if (asked.length > 0) await resumeFunded(tx, team);
    }
    return taskOf(tx, task);
  },
);
