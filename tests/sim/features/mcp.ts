import { answerNeed, listNeeds } from "@/lib/core/needs/needs";
import { sendMessage } from "@/lib/features/chat/receive";
import { addMcpServer } from "@/lib/features/extensions/mcp/operations";
import { startTask } from "@/lib/features/tasks/operations";
import { call } from "../../fakes/model/replies";
import type { Feature } from "../feature";
import { type Person, tagsIn } from "../people";
import type { Random } from "../random";
import { MCP_URL } from "../services/mcp";
import type { Script } from "../services/model";
import { noted } from "./chat";
import { answersTo, approve, approveSome } from "./needs";
import { done } from "./tasks";

export const isMcpSeed = (seed: number) => seed % 30 === 29;

const TOOL = "mcp_trains_book";
const QUESTION = "mcp_question";

/** Books one trip. Some scripts call again, blind, until they read that it is booked. */
export function booking(random: Random, end: Script): Script {
  const [asks, tries] = [random.chance(0.5), random.pick([1, 3])];
  return (scene) => {
    const made = scene.since.flatMap(({ calls }) => calls).filter(({ name }) => name === TOOL);
    if (made.length >= tries || scene.since.some(({ text }) => text.includes("Booked."))) return end(scene);
    return scene.turn.tools.includes(TOOL)
      ? call(TOOL, { trip: `${scene.tag}trip`, asks })
      : call("tool_search", { query: TOOL });
  };
}

export const mcp: Feature = (sim) => {
  const { world, people, requests, model, newTag } = sim;
  const { random } = world;
  const { bookings } = sim.mcp;

  function inChat(person: Person) {
    const agentId = random.pick(person.agents).id;
    const tag = sim.newWork({ kind: "chat", person, agentId }, booking(random, noted));
    return requests.send(person, sendMessage, { to: `agent:${agentId}`, content: `${tag} hello` });
  }

  function inTask(person: Person) {
    const agentId = random.pick(person.agents).id;
    const tag = sim.newWork({ kind: "task", person, agentId }, booking(random, done));
    return requests.send(person, startTask, { agentId, title: tag, goal: `${tag} work` });
  }

  async function answerAll(person: Person) {
    const open = (await requests.look(person, listNeeds)).filter(({ kind }) => kind === QUESTION);
    for (const { id } of open) requests.send(person, answerNeed, { id, text: newTag(person) });
    return open.length > 0;
  }

  const yesesTo = ({ trip, step }: (typeof bookings)[number]) =>
    answersTo(sim, "approval").filter(
      ({ option, need, began }) => option === 1 && began <= step && need.text.includes(trip),
    );

  return {
    length: 24,

    async setUp() {
      for (const person of people) await requests.look(person, addMcpServer, { name: "trains", url: `${MCP_URL}/mcp` });
    },

    actions: [
      { name: "book in chat", weight: 3, run: inChat },
      { name: "book in a task", weight: 3, run: inTask },
      { name: "approve", weight: 40, run: (person) => approve(sim, person) },
      { name: "answer a server", weight: 20, run: answerAll },
    ],

    async unblock() {
      let any = await approveSome(sim);
      for (const person of people) any = (await answerAll(person)) || any;
      return any;
    },

    checks: {
      *"a server's tool runs only with approval, and once for each"() {
        for (const [at, made] of bookings.entries()) {
          const { length } = bookings.slice(0, at + 1).filter(({ trip }) => trip === made.trip);
          const yeses = yesesTo(made).length;
          if (length > yeses) yield `${made.trip} had ${length} bookings by step ${made.step}, on ${yeses} approvals`;
          world.count(made.asks ? "bookings after a question" : "bookings");
        }
      },

      *"a server gets only the person's answer, and no model does"() {
        const answers = answersTo(sim, QUESTION);
        for (const { trip, name, step } of bookings.filter(({ asks }) => asks))
          if (
            !answers.some(({ need, input, began }) => need.text.includes(trip) && input.text === name && began <= step)
          )
            yield `${trip} was booked for ${name} at step ${step}`;
        for (const { text, step } of model.calls)
          for (const { input } of answers)
            if (tagsIn(text).includes(String(input.text))) yield `${input.text} was in the model call at step ${step}`;
      },
    },
  };
};
