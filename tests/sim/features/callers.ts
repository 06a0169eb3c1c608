import { z } from "zod";
import { serveMcp } from "@/lib/features/extensions/server/serve";
import { procedure } from "@/lib/platform/operation";
import type { Feature } from "../feature";
import { type Person, tagsIn } from "../people";
import { isAccepted, type Request } from "../requests";
import { booking } from "./mcp";
import { answersTo } from "./needs";
import { done } from "./tasks";

const CALLERS = ["Editor", "Helper"];
const OPTIONS = ["Red", "Blue"];

type Call = { caller: string; name: string; args: Record<string, unknown> };
type Output = { id: string; state?: string; answer?: string | null };

/** One message to Errand's MCP server. What a tool threw is thrown again, so that an outage is retried. */
const exchange = procedure(z.custom<Call>(), async (ctx, user, { caller, name, args }): Promise<Output> => {
  let thrown: unknown;
  const headers = { "mcp-protocol-version": "2025-06-18" };
  const response = await serveMcp(
    ctx,
    { ...user, caller },
    {
      request: new globalThis.Request("https://errand.test/api/v1/mcp", { method: "POST", headers }),
      body: { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: args } },
      explain(error) {
        thrown = error;
        return "It failed.";
      },
    },
  );
  const reply = await response.json();
  if (!reply.result?.structuredContent) throw thrown ?? new Error(JSON.stringify(reply));
  return reply.result.structuredContent;
});

/** Outside agents. Each numbers its keys from 1, so that one which is not kept apart from another's finds something. */
export const callers: Feature = (sim) => {
  const { world, people, requests, model, newTag } = sim;
  const { db, random } = world;
  const wishes: (Call & { person: Person; tag: string; tries: Request<Output>[] })[] = [];
  const strays: Request[] = [];

  // With a `key` the request has no Idempotency-Key, so only the MCP server can tell a repeat.
  const send = (person: Person, { caller, name, args }: Call) =>
    requests.send(person, exchange, { caller, name, args, key: "none" });
  const repeat = (wish?: (typeof wishes)[number]) => wish?.tries.push(send(wish.person, wish));
  const idOf = ({ tries }: (typeof wishes)[number]) => tries.find(isAccepted)?.output?.id;
  const questions = () => wishes.filter((wish) => wish.name === "question_ask" && idOf(wish));

  function wish(person: Person, name: string, tag: string, args: object) {
    const caller = random.pick(CALLERS);
    const { length } = wishes.filter((each) => each.person === person && each.caller === caller && each.name === name);
    wishes.push({ person, caller, name, tag, args: { ...args, key: `key-${length + 1}` }, tries: [] });
    if (random.chance(0.3)) repeat(wishes.at(-1));
    return repeat(wishes.at(-1));
  }

  function startTask(person: Person) {
    const agentId = random.pick(person.agents).id;
    const tag = sim.newWork({ kind: "task", person, agentId }, random.pick([done, booking(random, done)]));
    return wish(person, "task_start", tag, { agentId, title: tag, goal: `${tag} work` });
  }

  function askPerson(person: Person) {
    const tag = newTag(person);
    const terms = { options: random.pick([OPTIONS, []]), expiresInMinutes: random.pick([1, 600, 600]) };
    return wish(person, "question_ask", tag, { question: `${tag} which?`, ...terms });
  }

  function poll() {
    const asked = random.pick(questions());
    if (!asked) return false;
    const caller = random.pick([asked.caller, ...CALLERS]);
    const request = send(asked.person, { caller, name: "question_status", args: { id: idOf(asked) } });
    return caller === asked.caller || strays.push(request);
  }

  return {
    async setUp() {
      // The SDK loads at the first request, which the scheduler could not wait for.
      await requests.look(people[0] as Person, exchange, { caller: "Editor", name: "agent_list", args: {} });
    },

    actions: [
      { name: "a caller starts a task", weight: 3, run: startTask },
      { name: "a caller asks", weight: 3, run: askPerson },
      { name: "a caller repeats a key", weight: 2, run: () => repeat(random.pick(wishes)) },
      { name: "a caller looks for an answer", weight: 2, run: poll },
    ],

    checks: {
      async *"a caller's key makes one task or need"() {
        const tasks = (await db.task.findMany()).map(({ id, title }) => ({ id, text: title }));
        const needs = await db.need.findMany({ where: { kind: "caller_question" } });
        const all = [...tasks, ...needs.map(({ id, payload }) => ({ id, text: JSON.stringify(payload) }))];
        for (const { tag, tries } of wishes) {
          const made = all.filter(({ text }) => text.includes(tag));
          const accepted = tries.filter(isAccepted);
          if (made.length !== Math.min(accepted.length, 1)) yield `${tag} made ${made.length}`;
          else if (accepted.some(({ output }) => output?.id !== made[0]?.id)) yield `${tag} was given another's id`;
          if (accepted.length > 1) world.count("keys repeated");
        }
      },

      async *"a caller gets only the person's answer, and nobody else does"() {
        for (const { input, refusal = "accepted" } of strays)
          if (refusal !== "not_found") yield `${input.caller}'s look at another's question was ${refusal}`;
        for (const asked of questions()) {
          const { person, caller, tag } = asked;
          const id = idOf(asked);
          const last = await requests.look(person, exchange, { caller, name: "question_status", args: { id } });
          const given = answersTo(sim, "question").find(({ need }) => need.id === id);
          const words = given && (given.input.text ?? OPTIONS[Number(given.option) - 1]);
          if (given && last.answer !== words)
            yield `${tag} was answered "${words}", and its caller got "${last.answer}"`;
          for (const { output, ended } of requests.of(exchange))
            if (output?.answer && output.id === id && (output.answer !== words || ended < Number(given?.began)))
              yield `${tag}'s caller got "${output.answer}" at step ${ended}`;
          const [typed] = tagsIn(String(words));
          if (typed && model.calls.some(({ text }) => text.includes(typed))) yield `${typed} reached a model`;
          world.count(`callers' questions ${last.state}`);
        }
      },
    },
  };
};
