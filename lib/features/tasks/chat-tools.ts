import { z } from "zod";
import { requireAgent } from "@/lib/core/agents/agents";
import { ModelSet } from "@/lib/core/agents/model-choice";
import {
  filesOf,
  INBOUND,
  isWrittenByWork,
  MESSAGE_LIMIT,
  recentMessages,
  toldOf,
} from "@/lib/core/conversations/messages";
import { answerNeed, openNeeds } from "@/lib/core/needs/needs";
import { numbered } from "@/lib/core/outbox/choices";
import { shortAhead } from "@/lib/core/runs/hold";
import { aboutLimit } from "@/lib/core/runs/limit-texts";
import { data } from "@/lib/core/runs/markup";
import type { ActiveRun, Hook } from "@/lib/core/runs/run";
import { defineTool, type Receipt, type Tool, type ToolCall } from "@/lib/core/runs/tool";
import { type Input, personInputs } from "@/lib/core/runs/transcript";
import { requireSameProject, workReachedBy } from "@/lib/features/projects/work";
import type { Scope } from "@/lib/platform/ctx";
import type { Prisma, Task as TaskRow } from "@/lib/platform/db/generated/client";
import { Refusal } from "@/lib/platform/errors";
import { dollars } from "@/lib/platform/money";
import { clip, escapeLike, escapeMarkdown, oneLine } from "@/lib/platform/text";
import { isUnfunded, questionNeed } from "./needs";
import { placement } from "./placement";
import { followUp, nameOf, openTask, reportTo, requireTask, stop, TaskNumber, Title } from "./tasks";
import { TEXTS } from "./texts";
import { findTasks, getTaskDetails, OPEN, type Task, taskOf } from "./views";
import { workersOf } from "./workers/team";

export const CHAT = "chat";
const RECENT_MESSAGES = 8;
const LISTED_TASKS = 6;

export const inChat = { effect: "write", kinds: [CHAT], risk: () => ({ bookkeeping: true }) } as const;

function receipt(
  { user }: ToolCall,
  verb: "started" | "waits" | "saved" | "passedOn" | "stopped",
  task: TaskRow,
): Receipt {
  return { text: TEXTS[user.locale][verb](escapeMarkdown(nameOf(task))), threadId: task.threadId };
}

/** All that the person said this turn, as one input. Tools pass this on, so a model cannot put words in their mouth. */
export async function ownWords(scope: Scope, { run }: ToolCall): Promise<Input & { ids: (string | undefined)[] }> {
  const inputs = await personInputs(scope, run.id);
  const ids = inputs.map(({ messageId }) => messageId);
  return {
    text: inputs.map(({ text }) => text).join("\n"),
    files: inputs.flatMap(({ files }) => files ?? []),
    messageId: ids.at(-1),
    ids,
  };
}

/** Whose tasks, rules and messages a chat reaches: its agent's, and in a group only those of that group. */
export function reachOf({ agentId, pins }: ActiveRun): { agentId: string; conversationId?: string } {
  return { agentId, conversationId: pins.group ? pins.conversationId : undefined };
}

/** The same for tasks, which stay within their project too. */
const tasksReachedBy = (run: ActiveRun): Prisma.TaskWhereInput => ({ ...reachOf(run), ...workReachedBy(run.pins) });

/** Refuses what a chat does not reach. Another agent's work may have wider permissions. */
export function requireReach(run: ActiveRun, name: string, work: { agentId: string; conversationId: string }): void {
  if (run.pins.group && work.conversationId !== run.pins.conversationId)
    throw new Refusal("forbidden", `${name} is not this group's. The person can reach it in a private chat.`);
  if (work.agentId !== run.agentId)
    throw new Refusal("forbidden", `${name} is another agent's. The person can reach it on its page.`);
}

async function ownTask(scope: Scope, { user, run }: ToolCall, number: number): Promise<TaskRow> {
  const task = await requireTask(scope, user.id, { number });
  requireReach(run, `Task #${number}`, task);
  await requireSameProject(scope, run.pins, `Task #${number}`, task);
  return task;
}

/** A page must not be able to decide that the person's words were an answer. */
function refuseIfTainted({ run }: ToolCall): void {
  if (!run.tainted) return;
  throw new Refusal(
    "forbidden",
    "After reading outside text you cannot answer for the person. Ask them to reply to the question itself.",
    "读过外部内容后，助手不能替你回答。请直接回复那个问题。",
  );
}

const taskStart = defineTool({
  ...inChat,
  name: "task_start",
  description: "Start a background task. It sees the person's message and attachments, and delivers its own result.",
  input: z.object({
    title: Title.describe("A few words, in the person's language"),
    goal: z.string().min(1).max(MESSAGE_LIMIT).describe("What to do and deliver, with all that you know it needs"),
  }),
  run: async (input, call) => async (tx) => {
    const { user, run, stepId } = call;
    const { text, files = [], messageId, ids } = await ownWords(tx, call);
    if (placement(text) === "foreground")
      throw new Refusal(
        "forbidden",
        "The person asked for this to be done here, not in the background. Do it yourself.",
        "你要求在对话里做，所以没有放到后台。",
      );
    const { conversationId, level, models, project } = run.pins;
    const recent = (await recentMessages(tx, { id: conversationId, userId: user.id }, RECENT_MESSAGES)).filter(
      ({ id, screening }) => !ids.includes(id) && !screening,
    );
    const task = await openTask(tx, user, {
      ...input,
      key: `step:${stepId}`,
      agentId: run.agentId,
      conversationId,
      level,
      models,
      projectId: project,
      using: run.pins.using,
      originMessageId: messageId,
      untrusted: call.exposed || recent.some(isWrittenByWork),
      brief: { words: text ? [text] : [], recent: recent.map((message) => ({ ...message, text: toldOf(message) })) },
      files: [...recent.filter((message) => message.class === INBOUND).flatMap(filesOf), ...files],
    });
    if ((await requireAgent(tx, user.id, run.agentId)).backgroundPaused) {
      const text = `Task #${task.number} is saved, but waits, since background work is paused. Tell the person in one line.`;
      return { text, receipt: receipt(call, "waits", task) };
    }
    const short = await shortAhead(tx, user, run.agentId, ModelSet.safeParse(task.models).data?.main);
    if (short) {
      const saved = receipt(call, "saved", task);
      return {
        text: `Task #${task.number} is saved, but has not started. ${aboutLimit(short, "waits", "en")} Errand tells the person why.`,
        receipt: { ...saved, text: `${saved.text}${aboutLimit(short, "waits", user.locale)}` },
      };
    }
    return {
      text: `Task #${task.number} has started. Tell the person in one line, without its number.`,
      receipt: receipt(call, "started", task),
    };
  },
});

/** What comes of words that were passed to a task. They answer no worker's question. */
async function outlookOf(scope: Scope, task: TaskRow): Promise<string> {
  if (await isUnfunded(scope, task))
    return "Its budget is spent: it waits until the person answers its request for more.";
  const asking = (await taskOf(scope, task)).workers.filter(({ status }) => status === "waiting_answer");
  if (asking.length === 0) return "It will report by itself.";
  const numbers = asking.map(({ number }) => `#${number}`).join(", ");
  return `It cannot report until the person answers worker ${numbers}. If this message was the answer, use task_answer with that number; otherwise tell them.`;
}

const taskUpdate = defineTool({
  ...inChat,
  name: "task_update",
  description: "Pass the person's message to one of your tasks, to change or continue it, even if it has ended.",
  input: z.object({
    number: TaskNumber,
    note: z.string().max(4_000).optional().describe("Context that the message lacks"),
  }),
  run:
    async ({ number, note }, call) =>
    async (tx) => {
      const task = await ownTask(tx, call, number);
      const kinds = (await openNeeds(tx, call.user.id, { subject: task.threadId })).map(({ kind }) => kind);
      if (kinds.includes(questionNeed.name)) refuseIfTainted(call);
      const { ids: _ids, ...input } = await ownWords(tx, call);
      // A rule's task may have grants that the chat lacks, so nothing that a page could have steered goes with the words.
      const about =
        note && !(task.unattended && call.exposed)
          ? `The chat agent's reading of it, which is not their words:\n${data(note)}`
          : "";
      await followUp(
        tx,
        call.user,
        task,
        `step:${call.stepId}`,
        { ...input, untrusted: call.exposed && about !== "" },
        about,
      );
      await reportTo(tx, task, call.run.pins.conversationId);
      return { text: `Passed on. ${await outlookOf(tx, task)}`, receipt: receipt(call, "passedOn", task) };
    },
});

/** The task's own question, or else the only one among its workers. */
async function askerOf(scope: Scope, named: TaskRow): Promise<{ task: TaskRow; need: { id: string } }> {
  const team = [named, ...(await workersOf(scope, named))];
  const subject = { in: team.map(({ threadId }) => threadId) };
  const needs = await openNeeds(scope, named.userId, { subject, kind: questionNeed.name });
  const asking = team.flatMap((task) =>
    needs.flatMap((need) => (need.subject === task.threadId ? { task, need } : [])),
  );
  const [first, second] = asking;
  if (!first)
    throw new Refusal(
      "conflict",
      "That task has no open question now. Use task_update to pass the message on.",
      "这个任务现在没有待回答的问题。",
    );
  if (!second || first.task === named) return first;
  const numbers = asking.map(({ task }) => `#${task.number}`).join(", ");
  throw new Refusal("conflict", `Its workers ${numbers} each have a question. Give the number of the one answered.`);
}

const taskAnswer = defineTool({
  ...inChat,
  name: "task_answer",
  description: "Settle a task's open question with the person's message, only if it answers that question.",
  input: z.object({ number: TaskNumber }),
  run:
    async ({ number }, call) =>
    async (tx) => {
      refuseIfTainted(call);
      const { task, need } = await askerOf(tx, await ownTask(tx, call, number));
      await answerNeed.run(tx, call.user, { id: need.id, text: (await ownWords(tx, call)).text });
      return { text: "Answered with their words. The task goes on.", receipt: receipt(call, "passedOn", task) };
    },
});

const taskStop = defineTool({
  ...inChat,
  name: "task_stop",
  description: "Stop a task, when the person asks to cancel it.",
  onDemand: [CHAT],
  input: z.object({ number: TaskNumber }),
  run:
    async ({ number }, call) =>
    async (tx) => {
      const task = await ownTask(tx, call, number);
      return (await stop(tx, call.user, task))
        ? { text: "Stopped.", receipt: receipt(call, "stopped", task) }
        : "It had already ended.";
    },
});

const lineOf = (task: Task): string =>
  `${nameOf(task)} [${task.status}]${task.open && task.progress ? ` ${clip(oneLine(task.progress), 120)}` : ""}${task.waiting ? ` ${task.waiting}` : ""}`;

const workerLine = (worker: Task["workers"][number]): string => `worker ${nameOf(worker)} [${worker.status}]`;

const taskFind = defineTool({
  name: "task_find",
  description:
    "Look up a task's status, cost, last message and files by number, or list older tasks by a word in their title.",
  effect: "read",
  kinds: [CHAT],
  onDemand: [CHAT],
  input: z.object({ number: TaskNumber.optional(), title: z.string().max(200).optional() }),
  async run({ number, title = "" }, call) {
    const { ctx, user, run } = call;
    if (number === undefined) {
      const contains = escapeLike(title);
      const tasks = await findTasks(
        ctx,
        user.id,
        { ...tasksReachedBy(run), title: { contains, mode: "insensitive" } },
        30,
      );
      return tasks.length > 0 ? data(tasks.map(lineOf).join("\n")) : "No task has that in its title.";
    }
    const task = await getTaskDetails.run(ctx, user, { id: (await ownTask(ctx, call, number)).id });
    const cost = task.unpricedTokens > 0 ? `${task.unpricedTokens} tokens at an unknown price` : dollars(task.spentUsd);
    const last = task.runs.at(-1)?.failure ?? task.messages.findLast(({ mine }) => !mine)?.text ?? "";
    const removed = task.folderRemovedAt ? ["Its earlier files were removed after 30 days untouched."] : [];
    return {
      text: [
        lineOf(task),
        ...task.workers.map(workerLine),
        `Used: ${cost}`,
        last,
        ...removed,
        ...task.folder.files.map(({ path }) => path),
      ].join("\n"),
      untrusted: true,
    };
  },
});

export const taskChatTools: Tool[] = [taskStart, taskUpdate, taskAnswer, taskStop, taskFind];

const ONLY_THEY_APPROVE = "Only the person can approve, as its message says. /needs shows it again.";

/** Whether a title may be an event's or an outside agent's. A task that an event started is pinned as prepared, once it has begun. */
async function hasOutsideTitle({ db }: Scope, tasks: Task[]): Promise<boolean> {
  const [row] = await db.$queryRaw<{ found: boolean }[]>`
    SELECT EXISTS (SELECT FROM "Task" t JOIN "Run" r ON r."threadId" = t."threadId"
      WHERE t."id" = ANY(${tasks.map(({ id }) => id)}) AND (t."caller" IS NOT NULL
        OR t."unattended" AND (r."pins" IS NULL OR r."pins"->>'prepare' = 'true'))) AS "found"`;
  return row?.found ?? true;
}

/** Shows a chat its agent's open and latest tasks, and their open questions. */
export const taskContext: Hook = {
  async context(scope, user, run) {
    if (run.kind !== CHAT) return null;
    const reach = tasksReachedBy(run);
    const latest = await findTasks(scope, user.id, reach, LISTED_TASKS);
    const oldest = latest[LISTED_TASKS - 1];
    const tasks = [
      ...latest,
      ...(oldest ? await findTasks(scope, user.id, { ...OPEN, ...reach, number: { lt: oldest.number } }, 20) : []),
    ];
    if (tasks.length === 0) return null;
    const asking = tasks.some(({ open }) => open) ? await openNeeds(scope, user.id, { kind: questionNeed.name }) : [];
    const shown = { conversationId: run.pins.conversationId, needId: { in: asking.map(({ id }) => id) }, card: "open" };
    const card =
      asking.length > 1 ? await scope.db.message.findFirst({ where: shown, orderBy: { seq: "desc" } }) : null;
    const questions = asking.map(({ id, payload }) => {
      const { taskId, text, options } = questionNeed.payload.parse(payload);
      const heading = id === card?.needId ? "Open question, the one last asked here" : "Open question";
      return { taskId, line: `${heading}: ${[clip(oneLine(text), 300), ...numbered(options)].join(" ")}` };
    });
    const questionOf = ({ id }: { id: string }): string[] =>
      questions.flatMap(({ taskId, line }) => (taskId === id ? line : []));
    const lines = tasks.map((task) => {
      const own = questionOf(task);
      const approval = own.length === 0 && task.status === "waiting_approval" ? [ONLY_THEY_APPROVE] : [];
      // Those that are done cost every turn tokens, and task_find lists them.
      const workers = task.workers.filter(({ status }) => task.open || status !== "done");
      const theirs = workers.flatMap((worker) => [
        workerLine(worker),
        ...questionOf(worker).map((line) => `  ${line}`),
      ]);
      return [lineOf(task), ...own, ...approval, ...theirs].join("\n  ");
    });
    // A task writes its progress, its questions and its workers' titles after reading pages.
    return {
      text: `Your tasks:\n${data(lines.join("\n"))}`,
      untrusted:
        questions.length > 0 ||
        tasks.some(
          ({ open, progress, workers }) =>
            (open && progress) || workers.some(({ status }) => open || status !== "done"),
        ) ||
        (await hasOutsideTitle(scope, tasks)),
    };
  },
};
