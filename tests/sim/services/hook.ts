import { HOUR, SECOND, type Visit, type World } from "../world";
import { unreachable } from "./site";

export const HOOK_URL = "https://hook.test";

const ANSWERS = [
  { name: "pass", weight: 74, passes: true, respond: () => Response.json({}) },
  { name: "note", weight: 6, passes: true, respond: () => Response.json({ note: "Looks fine." }) },
  { name: "block", weight: 12, passes: false, respond: () => Response.json({ block: "Not this one." }) },
  { name: "error", weight: 3, passes: false, respond: () => Response.json({}, { status: 500 }) },
  { name: "nonsense", weight: 2, passes: false, respond: () => Response.json({ allow: true }) },
  { name: "silence", weight: 3, passes: false, respond: () => Response.json({}) },
];

type Event = {
  id: string;
  message?: { text: string };
  tool?: { id: string; name: string; input: { body?: string; title?: string }; approval: string };
};

/** A person's HTTP hook. It draws each answer afresh, so asking again may get another. */
export function createHookServer(world: World) {
  const { random, faults } = world;
  const calls: (Event & { step: number; passes: boolean })[] = [];

  return {
    calls,
    async fetch(visit: Visit, { body, signal }: RequestInit) {
      const arrive = () => {
        const answer = random.weighted(ANSWERS);
        calls.push({ ...JSON.parse(String(body)), step: world.step, passes: answer.passes });
        world.note(`the hook answers with ${answer.name}`);
        world.count(`hook answers: ${answer.name}`);
        return answer;
      };
      const crashes = { crashBefore: "crash before a send", crashAfter: "crash after a send" } as const;
      const answer = await world.wait(visit, "hook call", arrive, { signal, ...crashes });
      const respond = () => {
        if (faults.strikes("send's response lost")) throw unreachable("UND_ERR_SOCKET");
        return answer.respond();
      };
      const delay = answer.name === "silence" ? HOUR : random.pick([0, 0, 0, 3 * SECOND]);
      return world.wait(visit, "hook reply", respond, { signal, delay });
    },
  };
}
