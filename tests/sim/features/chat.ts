import { WHOLE } from "@/lib/features/chat/meant";
import { sendMessage } from "@/lib/features/chat/receive";
import { call, say } from "../../fakes/model/replies";
import { type Feature, repeats } from "../feature";
import { type Person, tagsIn } from "../people";
import { isAccepted } from "../requests";
import { inTurn, type Script, tagStarting } from "../services/model";
import { hasPhone } from "../services/phone";
import type { Sim } from "../sim";
import { undiverted } from "./seen";

/** As people answer the window's line, and as they say yes to nothing in particular. */
export const [OKS, YESES] = [
  ["ok", "OK", "Ok."],
  ["好", "yes"],
];

export const NOTED = /^Noted: [^.]*\./;
export const answeredBy = ({ text }: { text: string }) => tagsIn(NOTED.exec(text)?.[0] ?? "");

/** Names every message of the person's since its last reply. */
export const noted: Script = ({ turn: { messages } }) => {
  const last = messages.findLastIndex(({ role, calls }) => role === "assistant" && calls.length === 0);
  const tags = messages.slice(last + 1).map(tagStarting);
  return say(`Noted: ${tags.filter(Boolean).join(" ")}.`);
};

/** Mostly from the phone, if it talks to this agent. */
export function write({ world, requests, inbox }: Sim, person: Person, agentId: string, content: string, key?: string) {
  if (hasPhone(person) && person.phone.agentId === agentId && world.random.chance(0.85))
    return inbox.write(person, content);
  return requests.send(person, sendMessage, { to: `agent:${agentId}`, content, key });
}

export function talk(sim: Sim, person: Person, agentId: string, script: Script) {
  const tag = sim.newWork({ kind: "chat", person, agentId }, script);
  // The chat page gives a message its own key, where a program gives the request one.
  return write(sim, person, agentId, `${tag} hello`, sim.world.random.pick([tag, undefined]));
}

export const chat: Feature = (sim) => {
  const { world, requests, inbox, model } = sim;
  const { db, random } = world;
  const anyAgent = (person: Person) => random.pick(person.agents).id;
  const note = call("file_write", { path: "notes.md", content: "A note." });
  const replies = async () =>
    undiverted(await db.message.findMany({ where: { class: "reply" }, orderBy: { seq: "asc" } }));
  // For a bare number that answers nothing.
  model.script("", noted);

  return {
    actions: [
      {
        name: "chat",
        weight: 3,
        weekly: 1.5,
        run: (person) => talk(sim, person, anyAgent(person), random.chance(0.7) ? noted : inTurn(note, noted)),
      },
      {
        name: "give a command",
        weight: 1,
        run(person) {
          const content = random.pick(["/stop", "/stop", "/new", "/tasks", "/needs"]);
          return write(sim, person, anyAgent(person), content);
        },
      },
    ],

    checks: {
      async *"an accepted message has its reply or a visible failure"() {
        const all = await db.message.findMany({ orderBy: { seq: "asc" } });
        const expired = (await db.need.findMany({ where: { state: "expired" } })).map(({ id }) => id);
        /** A reply, a failure, a stop, or a card that shows as expired. */
        const endsTurn = ({ text, key, class: type, needId }: (typeof all)[number]) =>
          NOTED.test(text) ||
          key.startsWith("run:") ||
          /^\/(stop|new)$/.test(text) ||
          (type === "reply" && expired.includes(needId ?? ""));
        const onWeb = requests
          .of(sendMessage)
          .filter(isAccepted)
          .map(({ input: { content, replyTo }, output }) => ({ content, replyTo, id: output?.id }));
        const onPhones = inbox.deeds.flatMap(({ event }) =>
          event.type === "message" ? { content: event.text, replyTo: event.replyTo, id: event.serviceId } : [],
        );
        for (const { content, replyTo, id } of [...onWeb, ...onPhones]) {
          const message = all.find((each) => each.id === id || each.serviceId === id);
          if (!message) yield `"${content}" was not kept`;
          // A quote, a bare number or an "ok" may be an answer, which gets no reply.
          if (!message || replyTo || /^\p{Nd}/u.test(message.text) || [...OKS, ...YESES].includes(content)) continue;
          const later = all.filter(
            ({ conversationId, seq }) => conversationId === message.conversationId && seq > message.seq,
          );
          const [tag] = tagsIn(message.text);
          if (!tag) {
            if (!later.some(({ key }) => key === `reply:${message.id}`)) yield `${message.text} got no reply`;
            continue;
          }
          // The turn that was under way may end first.
          const endings = later.filter(endsTurn);
          const settled = endings.slice(0, 2).some((end) => !NOTED.test(end.text) || answeredBy(end).includes(tag));
          if (!settled) yield `${tag} got neither`;
          world.count("chat messages");
        }
      },

      async *"a message is taken and answered once"() {
        const heard = await db.message.findMany({ where: { class: "inbound" } });
        for (const tag of repeats(
          heard.flatMap(({ text }) => tagsIn(text)),
          String,
        ))
          yield `${tag} was stored twice`;
        // "More" asks to see a catch-up again in full, and that may begin with a reply.
        const unasked = (await replies()).filter(({ key }) => !key.startsWith(WHOLE));
        for (const tag of repeats(unasked.flatMap(answeredBy), String)) yield `${tag} was answered twice`;
      },
    },
  };
};
