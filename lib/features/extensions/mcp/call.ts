import { isFault } from "@/lib/adapters/mcp/fault";
import { REPLY_SECONDS } from "@/lib/adapters/mcp/limits";
import type { Question } from "@/lib/adapters/mcp/question";
import { outcomeOf } from "@/lib/adapters/mcp/result";
import type { Request, Sending, Session } from "@/lib/adapters/mcp/session";
import type { Held, ToolResult } from "@/lib/core/runs/tool";
import { pause } from "@/lib/platform/clock";
import { transact } from "@/lib/platform/db/transact";
import { Refusal, Uncertain } from "@/lib/platform/errors";
import { keepCurrent } from "./catalogue";
import { type Asker, askToSignIn } from "./needs";
import { withSession } from "./pool";
import { askLive, holdFor, MOST_ROUNDS, resumed, tooManyRounds } from "./questions";
import { resultOf } from "./results";
import { clearProblem, noteProblem, problemOf, redactorNow, redactorOf } from "./server";

const AGAIN_MS = 1_000;
const REPORTED = "The tool reports that it failed. It may have done part of its work.";
const UNANSWERED =
  "The server asked the person a question and could not wait for the answer. It stays open, and a note will say what came of it.";

/** `outward`: it was journalled, so a request that may have been carried out is unknown and no failure. */
export type Caller = Asker & { outward: boolean };

/** Gives `work` a connection whose stored tools are current, and turns a fault into what the run must know. */
export async function reach<T>(caller: Caller, work: (session: Session) => Promise<T>): Promise<T> {
  const { call, server, outward } = caller;
  const { ctx, user, run, signal } = call;
  let reached = false;
  const attempt = (): Promise<T> =>
    withSession(ctx, user, server, { threadId: run.threadId, signal }, async (session) => {
      await keepCurrent(ctx, user, server, session, signal);
      reached = true;
      const output = await work(session);
      if (problemOf(server)?.tool === caller.tool) await transact(ctx, "chat", (tx) => clearProblem(tx, user, server));
      return output;
    });
  try {
    // A server that has forgotten the session has done nothing.
    return await attempt().catch((error: unknown) => {
      if (!isFault(error) || error.kind !== "forgotten" || error.sent || signal.aborted) throw error;
      return attempt();
    });
  } catch (error) {
    if (!isFault(error)) throw error;
    const { kind, words, sent } = error;
    const quote = error.quote && (await redactorNow(ctx, server))(error.quote);
    const down = !signal.aborted && (!reached || kind === "unreachable" || kind === "unauthorized");
    if (down)
      await noteProblem(
        ctx,
        server,
        Object.assign(error, { quote }),
        reached && kind === "unauthorized" ? caller.tool : undefined,
      );
    if (kind === "unauthorized") await transact(ctx, "chat", (tx) => askToSignIn(tx, caller));
    if (sent && outward) throw Object.assign(new Uncertain(words.en), { quote });
    const advice =
      kind === "unauthorized"
        ? " Only the person can mend that, in Settings."
        : down
          ? " Its other tools will fail too, so go on without them."
          : "";
    const refusal = new Refusal(
      "conflict",
      `MCP server ${server.slug}: ${words.en}${advice}`,
      `MCP 服务器“${server.name}”：${words["zh-CN"]}`,
    );
    throw Object.assign(refusal, { quote });
  }
}

/** One request, from the first try to its result or its question. `check` refuses one that is out of date. */
export async function perform(
  caller: Caller,
  request: Request,
  check?: () => Promise<void>,
): Promise<ToolResult | Held> {
  const { call, server } = caller;
  const { ctx, signal } = call;
  const earlier = await resumed(call);
  if ("hold" in earlier) return earlier;

  const redact = redactorOf(ctx, server);
  const shown = (question: Question): Question => ({ ...question, message: redact(question.message) });
  let unanswered = false;
  const ask: Sending["ask"] = async (question, over) => {
    const reply = unanswered ? null : await askLive(caller, request, shown(question), over);
    unanswered ||= reply === null;
    return reply ?? { action: "cancel" };
  };

  let more = earlier.params;
  for (let round = earlier.round + 1; round <= MOST_ROUNDS + 1; round++) {
    const outcome = await reach(caller, async (session) => {
      await check?.();
      const sent = { ...request, params: { ...request.params, ...more } };
      return outcomeOf(request.method, await session.send(sent, { seconds: REPLY_SECONDS, signal, ask }));
    });
    if ("parts" in outcome) {
      const result = await resultOf(outcome.parts, call, await redactorNow(ctx, server));
      if (unanswered) return { ...result, advice: UNANSWERED, turning: "wait" };
      return outcome.failed ? { ...result, advice: REPORTED } : result;
    }
    const { asking } = outcome;
    const questions = asking.questions.map(([key, question]): [string, Question] => [key, shown(question)]);
    if (questions.length > 0) return holdFor(caller, { ...asking, questions }, round);
    // It asks nothing, and only wants to be called again with its state.
    more = { requestState: asking.state };
    await pause(ctx.clock, AGAIN_MS, signal);
  }
  throw tooManyRounds();
}
