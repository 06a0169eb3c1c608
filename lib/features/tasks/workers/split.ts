import { z } from "zod";
import { lockUser } from "@/lib/core/accounts/users";
import { type Level, narrower } from "@/lib/core/agents/level";
import type { ModelSet } from "@/lib/core/agents/model-choice";
import { MESSAGE_LIMIT } from "@/lib/core/conversations/messages";
import { uncertainStep } from "@/lib/core/runs/journal";
import { passOnDoubt } from "@/lib/core/runs/restored";
import { hasUnread, loadTools, tell } from "@/lib/core/runs/threads";
import { defineTool, type Tool, type ToolCall } from "@/lib/core/runs/tool";
import { type Input, inputsOf } from "@/lib/core/runs/transcript";
import type { Permissions } from "@/lib/core/runs/verdict";
import type { Scope, Tx } from "@/lib/platform/ctx";
import type { Task as TaskRow } from "@/lib/platform/db/generated/client";
import { Refusal } from "@/lib/platform/errors";
import { inside, quoted } from "@/lib/platform/files/paths";
import type { FileRef } from "@/lib/platform/files/types";
import { type Actor, sizedText } from "@/lib/platform/operation";
import { briefText } from "../prompts";
import { nameOf, TASK, threadOf } from "../row";
import { insertTask, requireTask, slugOf, Title } from "../tasks";
import { inUseBy } from "../using";
import { NEWS, tellLead } from "./handover";
import { backgroundText, PART, SPLIT } from "./prompts";
import { MOST_WORKERS } from "./team";

const MOST_FILES = 20;

/** Starts the key of a split that the person made. */
export const BY_PERSON = "request:";

export type Part = { title: string; goal: string; readOnly?: boolean };

export const Part = z.object({
  title: Title.describe("A few words, in the person's language"),
  goal: sizedText(MESSAGE_LIMIT)
    .regex(/\S/, "must not be empty")
    .describe("Its scope, what to report, and all that it needs: it does not see your work"),
  readOnly: z.boolean().optional().describe("It only needs to read"),
}) satisfies z.ZodType<Part>;

export const partsOf = <Each>(part: z.ZodType<Each>): z.ZodType<Each[]> =>
  z.array(part).min(1).max(MOST_WORKERS, `a task can have ${MOST_WORKERS} workers at most`);

type Splitting = {
  key: string;
  parts: (Part & { files?: FileRef[] })[];
  /** The lead's, as they hold now. A worker never has more. */
  permissions: Permissions;
  models: ModelSet | object;
  /** The parts may hold text from outside. */
  untrusted: boolean;
};

function narrowedTo({ level, lists, folders }: Permissions, readOnly = false): { level: Level; inherited: object } {
  const kept = folders.map(({ name, path, access, stored }) => ({
    name,
    path,
    stored,
    access: readOnly && access === "write" ? "read" : access,
  }));
  return { level: readOnly ? narrower(level, "read-only") : level, inherited: { lists, folders: kept } };
}

/** What every worker is told of the whole task, with the files that the person attached to it. */
async function backgroundOf(scope: Scope, lead: TaskRow): Promise<Input> {
  const { userId, originMessageId: id } = lead;
  const origin = id ? await scope.db.message.findFirst({ where: { id, userId }, select: { text: true } }) : null;
  const inputs = await inputsOf(scope, lead.threadId);
  // A chat's model writes the goal of a task that it starts.
  const request = lead.unattended || lead.caller || lead.key.startsWith("step:") ? origin?.text : lead.goal;
  const words = [request ?? "", ...inputs.flatMap(({ person, text }) => (person ? text : []))].filter(Boolean);
  const files = new Map(inputs.flatMap(({ files = [] }) => files.map((file) => [file.path, file])));
  const untrusted = inputs.some((input) => input.untrusted);
  // A rule's words alone do not say which event or day this is about.
  const goal = (lead.unattended && inputs[0]?.text) || lead.goal;
  return { text: backgroundText({ ...lead, goal }, words), files: [...files.values()], untrusted };
}

/** Opens workers for a lead whose job is locked. The caller then tells the lead. */
export async function split(tx: Tx, user: Actor, lead: TaskRow, splitting: Splitting): Promise<TaskRow[]> {
  const { key, parts, permissions, models, untrusted } = splitting;
  const had = await tx.db.task.count({ where: { parentId: lead.id } });
  if (had + parts.length > MOST_WORKERS)
    throw new Refusal(
      "conflict",
      `A task can have ${MOST_WORKERS} workers at most, and this one has ${had}.`,
      `一个任务最多拆出 ${MOST_WORKERS} 个子任务，这个任务已经有 ${had} 个了。`,
    );
  await lockUser(tx, user.id);
  const background = await backgroundOf(tx, lead);
  const { loaded } = await tx.db.thread.findUniqueOrThrow({ where: { id: lead.threadId } });
  const { id: parentId, agentId, conversationId, projectId, unattended } = lead;
  const using = await inUseBy(tx, lead.id);
  const workers: TaskRow[] = [];
  for (const [index, { title, goal, readOnly, files }] of parts.entries()) {
    const worker = await insertTask(
      tx,
      {
        key: `${key}:${index}`,
        userId: user.id,
        agentId,
        conversationId,
        projectId,
        parentId,
        unattended,
        title,
        goal,
        models,
        using,
        ...narrowedTo(permissions, readOnly),
      },
      (made) => `${lead.folder}/workers/${made.number}-${slugOf(made.title)}`,
    );
    const text = briefText(user, worker.createdAt, goal, { words: [], recent: [], origin: PART });
    await tell(tx, threadOf(worker), "goal", { text, files, untrusted }, "new");
    await tell(tx, threadOf(worker), "background", background, "quiet");
    await loadTools(tx, worker.threadId, loaded);
    await passOnDoubt(tx, lead.threadId, worker.threadId);
    workers.push(worker);
  }
  return workers;
}

async function ownFile({ ctx, folder, run }: ToolCall, path: string): Promise<FileRef> {
  const info = await ctx.files.stat(inside(folder, path));
  if (!info) throw new Refusal("not_found", `files: your folder has no file ${quoted(path)}.`);
  return { path: inside(run.pins.folder, path), size: info.size };
}

/** A split would put off what the lead has yet to read or to find out. */
async function refuseIfUntimely(tx: Tx, { run }: ToolCall): Promise<void> {
  const byPerson = { threadId: run.threadId, seq: null, key: { startsWith: NEWS + BY_PERSON } };
  if ((await hasUnread(tx, run.threadId)) || (await tx.db.entry.count({ where: byPerson })) > 0)
    throw new Refusal("conflict", "Not split: the person has just written. Take their message into account first.");
  if (await uncertainStep(tx, run))
    throw new Refusal("conflict", "Not split: an earlier call's outcome is unknown. Settle that first.");
}

export const taskDelegate: Tool = defineTool({
  name: "task_delegate",
  description: `Split large, independent parts of the task among up to ${MOST_WORKERS} workers, who work at once on your budget. You go on when all have ended, with their results and files. Do small jobs yourself.`,
  effect: "write",
  kinds: [TASK],
  notInherited: true,
  last: true,
  risk: () => ({ bookkeeping: true }),
  input: z.object({
    workers: partsOf(
      Part.extend({
        files: z.array(z.string().min(1)).max(MOST_FILES).optional().describe("Files of your folder to copy to it"),
      }),
    ),
  }),
  async run({ workers }, call) {
    const { user, run, stepId, exposed } = call;
    const parts = await Promise.all(
      workers.map(async ({ files = [], ...part }) => ({
        ...part,
        files: await Promise.all(files.map((path) => ownFile(call, path))),
      })),
    );
    return async (tx) => {
      await refuseIfUntimely(tx, call);
      const lead = await requireTask(tx, user.id, { id: run.subject });
      const key = `step:${stepId}`;
      const { pins } = run;
      const made = await split(tx, user, lead, {
        key,
        parts,
        permissions: pins,
        models: pins.models,
        untrusted: exposed,
      });
      await tellLead(tx, lead, key, { text: SPLIT });
      return `Started ${made.map(nameOf).join(", ")}.`;
    };
  },
});
