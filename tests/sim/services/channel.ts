import type { Adapter, SendOutcome } from "@/lib/adapters/channels/adapter";
import { channelKindOf, type Person } from "../people";
import { SECOND, type Visit, type World } from "../world";

/** Short, so that some messages take several sends. */
const PART_LENGTH = 120;

/** What a person's phone shows. A keyless service never sees `key`, which is kept only to tell messages apart. */
export type Delivery = { step: number; person: Person; key: string; text: string };

/** A chat service for each person who is not on the web. */
export function createChannels(world: World) {
  const { faults } = world;
  const deliveries: Delivery[] = [];

  function take(person: Person, key: string, text: string): SendOutcome {
    if (faults.strikes("send put off")) return { outcome: "refused", reason: "slow down", retryAfterMs: 10 * SECOND };
    if (faults.strikes("send refused")) return { outcome: "refused", reason: "not allowed" };
    const known = person.channel === "keyed" && deliveries.some((delivery) => delivery.key === key);
    if (!known) deliveries.push({ step: world.step, person, key, text });
    if (faults.strikes("send's response lost")) return { outcome: "unknown", reason: "no answer" };
    return { outcome: "sent", serviceId: person.channel === "keyed" ? key : `id-${deliveries.length}` };
  }

  const adapterFor = (visit: Visit, person: Person): Adapter => ({
    kind: channelKindOf(person),
    abilities: { idempotent: person.channel === "keyed" },
    render: ({ text, files }) =>
      [text.slice(0, PART_LENGTH), text.slice(PART_LENGTH)].filter(Boolean).map((part) => ({ text: part, files })),
    async send(_address, { text }, key) {
      const crashes = { crashBefore: "crash before a send", crashAfter: "crash after a send" } as const;
      const outcome = await world.wait(visit, `send ${JSON.stringify(text)}`, () => take(person, key, text), crashes);
      return world.wait(visit, `send is ${outcome.outcome}`, () => outcome);
    },
  });

  return { deliveries, adapterFor };
}
