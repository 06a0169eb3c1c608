// A server's question reaches the person in one of two ways. The newer protocol ends the request, so the call is held
// and sent again with the replies. The older asks while the request is out, and can wait only so long.
import { z } from "zod";
import { digestOf } from "@/lib/adapters/mcp/listing";
import { type Question, Reply } from "@/lib/adapters/mcp/question";
import type { Asking } from "@/lib/adapters/mcp/result";
import type { Request } from "@/lib/adapters/mcp/session";
import { hasUnread, lockThread } from "@/lib/core/runs/threads";
import { type Held, keyOfCall, type ToolCall } from "@/lib/core/runs/tool";
import { pause } from "@/lib/platform/clock";
import type { Scope } from "@/lib/platform/ctx";
import type { McpQuestion as QuestionRow } from "@/lib/platform/db/generated/client";
import { transact } from "@/lib/platform/db/transact";
import { Refusal } from "@/lib/platform/errors";
import { usableMs } from "@/lib/platform/jobs/lease";
import { type Asker, askPerson } from "./needs";

export const MOST_ROUNDS = 10;
/** The run keeps its slot meanwhile, and most servers give up sooner. */
const LIVE_MS = 3 * 60_000;
const LOOK_MS = 500;

/** `state` is as JSON, in which any character can be stored. */
const Resume = z.object({ key: z.string(), round: z.int(), state: z.string().optional(), replies: z.boolean() });

export const tooManyRounds = (): Refusal =>
  new Refusal(
    "conflict",
    `Not finished: the server asked for more ${MOST_ROUNDS} times.`,
    `没有完成：服务器连续追问了 ${MOST_ROUNDS} 次。`,
  );

function heldFor({ db }: Scope, { user, run, stepId }: ToolCall): Promise<QuestionRow[]> {
  return db.mcpQuestion.findMany({ where: { userId: user.id, runId: run.id, mark: keyOfCall(stepId) } });
}

const unanswered = (rows: QuestionRow[]): boolean => rows.some(({ reply }) => reply === null);

/** What a call adds to its request after the questions that it was held for, or that it must go on waiting. */
export async function resumed(call: ToolCall): Promise<Held | { round: number; params: Request["params"] }> {
  const rows = await heldFor(call.ctx, call);
  if (unanswered(rows)) return { hold: async (tx) => unanswered(await heldFor(tx, call)) };
  const answers = rows.map((row) => ({ ...Resume.parse(row.resume), reply: Reply.parse(row.reply) }));
  const [first] = answers;
  if (!first) return { round: 0, params: {} };
  if (answers.some(({ reply }) => reply.action === "cancel"))
    throw new Refusal(
      "conflict",
      "Not finished: its question expired with no answer. Go on without it, and say what was left undone.",
      "没有完成：它的提问过期了，没有得到回答。",
    );
  if (!first.replies && answers.some(({ reply }) => reply.action === "decline"))
    throw new Refusal(
      "forbidden",
      "Not run: the person declined what the server asked of them. Do not try again.",
      "没有运行：你拒绝了服务器的要求。",
    );
  const inputResponses = Object.fromEntries(answers.map(({ key, reply }) => [key, reply]));
  const requestState = first.state === undefined ? undefined : JSON.parse(first.state);
  return { round: first.round, params: first.replies ? { inputResponses, requestState } : {} };
}

export function holdFor(asker: Asker, { questions, state, replies }: Asking, round: number): Held {
  if (round > MOST_ROUNDS) throw tooManyRounds();
  const { user, run, stepId } = asker.call;
  if (run.pins.unattended === "observing")
    throw new Refusal(
      "forbidden",
      "Not finished: the server has a question, and a rule that only observes asks none.",
      "没有完成：服务器有问题要问，而只观察的规则不会提问。",
    );
  const mark = keyOfCall(stepId);
  return {
    async hold(tx) {
      await tx.db.mcpQuestion.deleteMany({ where: { userId: user.id, runId: run.id, mark } });
      for (const [index, [key, question]] of questions.entries()) {
        const resume = { key, round, state: JSON.stringify(state), replies };
        await askPerson(tx, asker, `${mark}${round}:${index}`, question, { mark, resume });
      }
      return true;
    },
  };
}

/** The row of this question: one that an earlier try of the same call left, or a new one. Null once the run has ended. */
function openLive(asker: Asker, mark: string, question: Question): Promise<string | null> {
  const { ctx, user, run, stepId } = asker.call;
  return transact(ctx, "chat", async (tx) => {
    await lockThread(tx, run.threadId, user.id);
    if ((await tx.db.run.count({ where: { id: run.id, state: "running" } })) === 0) return null;
    const [left] = await tx.db.mcpQuestion.updateManyAndReturn({
      where: { userId: user.id, runId: run.id, mark },
      data: { live: true },
    });
    if (left) return left.id;
    const asked = await tx.db.need.count({ where: { userId: user.id, key: { startsWith: `mcp:${stepId}:` } } });
    return asked < MOST_ROUNDS ? askPerson(tx, asker, `mcp:${stepId}:${asked}`, question, { mark, live: true }) : null;
  });
}

/**
 * Waits for the person while the request is out. Null if they have not answered in time: the need then stays open, and
 * its answer is kept for when this run makes the same call again and is asked the same.
 */
export async function askLive(
  asker: Asker,
  request: Request,
  question: Question,
  signal: AbortSignal,
): Promise<Reply | null> {
  const { ctx, user, run } = asker.call;
  if (run.pins.unattended === "observing") return { action: "cancel" };
  // A page's address is made anew for each request, so it is no part of what makes a question the same.
  const id = await openLive(
    asker,
    digestOf([asker.tool, request.params, { ...question, url: question.url && new URL(question.url).origin }]),
    question,
  );
  if (!id) return { action: "cancel" };
  const where = { id, userId: user.id };
  const deadline = ctx.clock.awakeMs() + Math.min(LIVE_MS, usableMs(ctx.config.timeLimitMs) / 2);
  while (!signal.aborted && ctx.clock.awakeMs() < deadline) {
    const row = await ctx.db.mcpQuestion.findFirst({ where });
    if (row?.reply !== null || (await hasUnread(ctx, run.threadId))) break;
    await pause(ctx.clock, LOOK_MS, signal);
  }
  return transact(ctx, "chat", async (tx) => {
    const [row] = await tx.db.mcpQuestion.updateManyAndReturn({ where, data: { live: false } });
    if (!row?.reply) return null;
    await tx.db.mcpQuestion.deleteMany({ where });
    return Reply.parse(row.reply);
  });
}
