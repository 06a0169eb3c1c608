import { z } from "zod";
import type { ActiveRun } from "@/lib/core/runs/run";
import type { ToolCall } from "@/lib/core/runs/tool";
import type { Risk } from "@/lib/core/runs/verdict";
import type { Visitor } from "@/lib/features/web/renderer";
import type { Scope } from "@/lib/platform/ctx";
import type { Login } from "@/lib/platform/db/generated/client";
import { names } from "./site";

const MESSAGES = 20;
const Said = z.object({ text: z.string() });
const Watched = z.object({ pages: z.array(z.object({ url: z.string() })) });

/** What the person wrote to a run, never what a model made of it. */
async function ownWords({ db }: Scope, { userId, threadId, pins }: ActiveRun): Promise<string[]> {
  const { taskId, ruleId } = pins.about ?? {};
  const saidTo = async (id: string): Promise<string[]> => {
    const where = { threadId: id, body: { path: ["person"], equals: true } };
    const entries = await db.entry.findMany({ where, orderBy: { createdAt: "desc" }, take: MESSAGES });
    return entries.map(({ body }) => Said.parse(body).text);
  };
  const words = await saidTo(threadId);
  const rule = ruleId ? await db.rule.findFirst({ where: { id: ruleId, userId } }) : null;
  const pages = (Watched.safeParse(rule?.options).data?.pages ?? []).map(({ url }) => url);
  if (rule) return [...words, ...(rule.caller ? [] : [rule.text]), ...pages];
  const task = taskId ? await db.task.findFirst({ where: { id: taskId, userId }, include: { parent: true } }) : null;
  // What the person said to a task holds for its workers.
  if (task?.parent) words.push(...(await saidTo(task.parent.threadId)));
  for (const { key, goal, originMessageId, caller } of [task ?? [], task?.parent ?? []].flat()) {
    if (caller) continue;
    // A model writes the goal of a task that it starts.
    if (!key.startsWith("step:")) words.push(goal);
    else words.push((await db.message.findFirst({ where: { id: originMessageId ?? "", userId } }))?.text ?? "");
  }
  return words;
}

/** A page must not be able to send a run to the person's private pages elsewhere, so then the choice of site must be theirs. */
export async function mayUse({ ctx, run, exposed }: Visitor & { run: ActiveRun }, login: Login): Promise<boolean> {
  if (!exposed || login.threads.includes(run.threadId)) return true;
  return (await ownWords(ctx, run)).some((text) => names(text, login.site));
}

/** For a call that hands words or addresses to work which will take them as the person's, as a rule does. */
export async function riskOfNaming(call: ToolCall, texts: string[]): Promise<Risk> {
  const { ctx, user, run, exposed } = call;
  if (!exposed || run.pins.group) return {};
  for (const login of await ctx.db.login.findMany({ where: { userId: user.id } })) {
    if (texts.some((text) => names(text, login.site)) && !(await mayUse(call, login)))
      return { does: "login", target: login.site };
  }
  return {};
}
