import { z } from "zod";
import { containerOf } from "@/lib/adapters/documents/container";
import { excerptOf, fitting } from "@/lib/adapters/documents/excerpt";
import { readDocument } from "@/lib/adapters/documents/read";
import { listAgents } from "@/lib/core/agents/agents";
import { startTask, stopTask, TaskDraft } from "@/lib/features/tasks/operations";
import { bodyOf } from "@/lib/features/tasks/report";
import { findTasks, getTask, getTaskDetails, type Task, type TaskDetails } from "@/lib/features/tasks/views";
import { Range } from "@/lib/features/workspace/range";
import { binaryKind, requireFile, textOf } from "@/lib/features/workspace/text-file";
import type { Ctx, Scope } from "@/lib/platform/ctx";
import { Refusal } from "@/lib/platform/errors";
import { inside, quoted, workspaceOf } from "@/lib/platform/files/paths";
import { type Actor, ById, command, NoInput, procedure } from "@/lib/platform/operation";
import { AgentChoice, callerOf, chosenAgent, countMade, Key, notYours, type Offered } from "./caller";

const LISTED = 30;
const PAGE_LENGTH = 50_000;

/** Nothing of what waits for the person is shown but the status, since that is between them and Errand. */
function briefOf({ id, title, agentId, status, open, progress, spentUsd, budgetUsd, unpricedTokens }: Task): object {
  return { id, title, agentId, status, open, progress, spentUsd, budgetUsd, unpricedTokens };
}

async function requireOwn({ db }: Scope, user: Actor, id: string): Promise<ById> {
  if ((await db.task.count({ where: { id, userId: user.id, caller: callerOf(user) } })) === 0) throw notYours("task");
  return { id };
}

function filesOf({ folder }: TaskDetails): { path: string; size: number }[] {
  return folder.files.map(({ path, size }) => ({ path: path.slice(folder.path.length + 1), size }));
}

function outcomeOf(task: TaskDetails): object {
  const result = task.messages.findLast((message) => message.class === "result");
  return {
    result: result ? bodyOf(result.text) : null,
    failure: task.runs.at(-1)?.failure ?? null,
    files: filesOf(task),
  };
}

const Reading = z.object({
  id: z.string().max(100).describe("The task's"),
  path: z.string().max(1_000).describe("One of task_status's files"),
  range: Range.describe("Of a document: pages 3-5, or Sheet!A1:F50"),
  offset: z.int().min(0).default(0).describe("In characters"),
});

async function readFile(ctx: Ctx, user: Actor, { id, path, range, offset }: z.infer<typeof Reading>): Promise<object> {
  const task = await getTaskDetails.run(ctx, user, await requireOwn(ctx, user, id));
  if (!filesOf(task).some((file) => file.path === path))
    throw new Refusal("not_found", `path: the task has no file ${quoted(path)}. task_status lists its files.`);
  const folder = inside(workspaceOf(user.id, task.agentId), task.folder.path);
  const bytes = await requireFile(ctx.files, inside(folder, path), path);
  if (containerOf(bytes)) {
    const document = await readDocument(ctx, { bytes }, range, new AbortController().signal);
    return { text: excerptOf(document, { range, offset }, PAGE_LENGTH, "task_file") };
  }
  const kind = binaryKind(path, bytes);
  if (kind) throw new Refusal("invalid_input", `path: ${quoted(path)} is ${kind}. The person can download it.`);
  const whole = await textOf(path, bytes);
  const text = fitting(whole, offset, whole.length, PAGE_LENGTH);
  return { text, ...(offset + text.length < whole.length && { nextOffset: offset + text.length }) };
}

export const taskTools: Offered[] = [
  {
    name: "agent_list",
    title: "List agents",
    description: "List the person's agents, any of which can take a task or a rule.",
    does: "reads",
    operation: procedure(NoInput, async (ctx, user) => {
      const agents = await listAgents.run(ctx, user, { limit: 200, offset: 0 });
      return { agents: agents.toReversed().map(({ id, name }) => ({ id, name })) };
    }),
  },
  {
    name: "task_start",
    title: "Start a task",
    description:
      "Hand Errand a task, such as research or a report. It works in the background, and this returns at once. The person gets the result, and task_status gives it to you.",
    does: "makes",
    operation: command(
      z.object({
        goal: TaskDraft.shape.goal.describe("What to do and deliver, with all that it needs: it cannot see your work"),
        title: TaskDraft.shape.title.optional().describe("A few words, in the person's language"),
        agentId: AgentChoice,
        budgetUsd: TaskDraft.shape.budgetUsd.describe("To spend less than the person's budget for a task"),
        key: Key,
      }),
      async (tx, user, { goal, title = goal, agentId, budgetUsd }) => {
        await countMade(tx, user, "tasks");
        const draft = { goal, title, budgetUsd, agentId: await chosenAgent(tx, user, agentId) };
        return briefOf(await startTask.run(tx, user, draft));
      },
    ),
  },
  {
    name: "task_status",
    title: "Check on a task",
    description:
      "A task's status and spend. Once `open` is false it also has its result or failure, and its files. A task takes minutes, so ask now and then. With waiting_answer, waiting_approval or out_of_budget it waits for the person, whom Errand has asked.",
    does: "reads",
    operation: procedure(ById, async (ctx, user, { id }) => {
      const task = await getTask.run(ctx, user, await requireOwn(ctx, user, id));
      if (task.open) return briefOf(task);
      const ended = await getTaskDetails.run(ctx, user, { id });
      return { ...briefOf(ended), ...outcomeOf(ended) };
    }),
  },
  {
    name: "task_list",
    title: "List your tasks",
    description: `The latest ${LISTED} tasks that you or your rules started, newest first.`,
    does: "reads",
    operation: procedure(NoInput, async (ctx, user) => ({
      tasks: (await findTasks(ctx, user.id, { caller: callerOf(user) }, LISTED)).map(briefOf),
    })),
  },
  {
    name: "task_file",
    title: "Read a task's file",
    description: "Read a text, PDF or Office file that a task made, as text. If there is more, it says how to go on.",
    does: "reads",
    operation: procedure(Reading, readFile),
  },
  {
    name: "task_stop",
    title: "Stop a task",
    description: "Stop a task that you started.",
    does: "ends",
    operation: command(ById, async (tx, user, { id }) =>
      briefOf(await stopTask.run(tx, user, await requireOwn(tx, user, id))),
    ),
  },
];
