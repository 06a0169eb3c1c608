import { answerNeed, listNeeds, type Need } from "@/lib/core/needs/needs";
import type { Feature } from "../feature";
import type { Person } from "../people";
import { isAccepted } from "../requests";
import type { Sim } from "../sim";

/** The answers to needs of a kind, from the web and from phones, each with the need as the person saw it. */
export function answersTo({ requests, inbox }: Sim, kind: string) {
  const seen = requests.of(listNeeds).flatMap(({ output }) => output ?? []);
  const onWeb = requests
    .of(answerNeed)
    .filter(isAccepted)
    .map(({ began, input }) => ({ began, input, need: seen.find(({ id }) => id === input.id), option: input.option }));
  const onPhones = inbox.deeds.flatMap(({ answers, deliveries: [first] }) =>
    answers && first ? { began: first.began, input: first.input, need: answers.need, option: answers.option } : [],
  );
  return [...onWeb, ...onPhones].flatMap(({ need, ...answer }) => (need?.kind === kind ? { ...answer, need } : []));
}

/** Says yes to one of the person's approvals, if they have any. */
export async function approve({ world, requests }: Sim, person: Person) {
  const need = world.random.pick((await requests.look(person, listNeeds)).filter(({ kind }) => kind === "approval"));
  return need && requests.send(person, answerNeed, { id: need.id, option: 1 });
}

/** For `unblock`. Listed before `needs`, its yes races that one's no. */
export async function approveSome(sim: Sim) {
  let any = false;
  for (const person of sim.people) any = Boolean(await approve(sim, person)) || any;
  return any;
}

export const needs: Feature = ({ world: { random }, people, requests, newTag }) => {
  const inWords = (person: Person, { id }: Need) => ({ id, text: `${newTag(person)} is my answer` });

  /** One with a link, as an expired login has, takes no answer. */
  const answerable = async (person: Person) => (await requests.look(person, listNeeds)).filter(({ link }) => !link);

  function answer(person: Person, need: Need) {
    const { id, options, acceptsText } = need;
    const typed = options.length === 0 || (acceptsText && random.chance(0.2));
    const option = random.chance(0.4) ? 1 : random.between(1, options.length);
    return requests.send(person, answerNeed, typed ? inWords(person, need) : { id, option });
  }

  return {
    actions: [
      {
        name: "answer a need",
        weight: 10,
        weekly: 2,
        async run(person) {
          const need = random.pick(await answerable(person));
          // As from a second tab.
          if (need && random.chance(0.15)) answer(person, need);
          return need && answer(person, need);
        },
      },
    ],

    /** Takes the second option, which ends the matter where the first would try again. */
    async unblock() {
      let any = false;
      for (const person of people) {
        for (const need of await answerable(person)) {
          const option = Math.min(need.options.length, 2);
          requests.send(person, answerNeed, option > 0 ? { id: need.id, option } : inWords(person, need));
          any = true;
        }
      }
      return any;
    },

    checks: {
      *"a need is answered once"() {
        const ids = requests.of(answerNeed).flatMap((request) => (isAccepted(request) ? [request.input.id] : []));
        for (const [at, id] of ids.entries()) if (ids.indexOf(id) < at) yield `need ${id} took two answers`;
      },
    },
  };
};
