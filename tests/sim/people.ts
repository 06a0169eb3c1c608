import { updateSettings } from "@/lib/core/accounts/settings";
import { createAgent } from "@/lib/core/agents/agents";
import type { Level } from "@/lib/core/agents/level";
import { createProvider } from "@/lib/core/agents/providers";
import { webConversation } from "@/lib/core/conversations/conversations";
import type { Ctx } from "@/lib/platform/ctx";
import { transact } from "@/lib/platform/db/transact";
import { type Actor, perform } from "@/lib/platform/operation";
import { addUser } from "../core/accounts/support";
import { keyOf, MODEL, MODEL_URL } from "./services/model";
import type { World } from "./world";

/** The first is the owner. */
const NAMES = ["ann", "bob", "cyd"];
/** Every text that a person writes starts with a tag of its own, such as `ann007`, by which the checks follow it. */
const TAG = new RegExp(`(?:${NAMES.join("|")})\\d{3}`, "g");

export const tagsIn = (text: string): string[] => text.match(TAG) ?? [];

export type Agent = { id: string; level: Level; slots: number };

export type Person = {
  name: string;
  actor: Actor;
  agents: Agent[];
  slots: number;
  concurrency: number;
  /** A "keyed" channel takes an idempotency key, and a "keyless" one does not. */
  channel: "web" | "keyed" | "keyless";
};

export const channelKindOf = ({ channel, name }: Person) => (channel === "web" ? channel : `${channel}-${name}`);

async function addPerson({ random }: World, ctx: Ctx, name: string): Promise<Person> {
  const owner = name === NAMES[0];
  const locale = random.pick(["en", "zh-CN"] as const);
  const actor = await addUser(ctx, name, { owner, locale, password: undefined });
  const levels: Level[] = owner
    ? ["full", random.pick(["workspace", "read-only"])]
    : [random.pick(["workspace", "workspace", "read-only"])];
  const person: Person = {
    name,
    actor,
    // Users share their agents' ids, so that a query which forgets the user finds something.
    agents: levels.map((level, at) => ({ id: `agent-${at}`, level, slots: random.between(1, 2) })),
    slots: random.between(1, 3),
    concurrency: random.pick([1, 2, 8]),
    channel: random.pick(["web", "keyed", "keyless", "keyless"] as const),
  };
  const { concurrency } = person;
  await perform(ctx, actor, updateSettings, { maxRunningTasks: person.slots });
  await perform(ctx, actor, createProvider, { baseUrl: MODEL_URL, apiKey: keyOf(name), concurrency, model: MODEL });
  for (const { id, level, slots } of person.agents) {
    await perform(ctx, actor, createAgent, { id, name: id, level, maxRunningTasks: slots });
    await transact(ctx, "inbound", (tx) => webConversation(tx, actor.id, id));
  }
  // Messages come in only by the web so far, so its row is given the adapter that takes them out.
  await ctx.db.channel.updateMany({ where: { userId: actor.id }, data: { kind: channelKindOf(person) } });
  return person;
}

export async function addPeople(world: World, ctx: Ctx) {
  const people: Person[] = [];
  for (const name of NAMES.slice(0, world.random.between(2, NAMES.length))) {
    const person = await addPerson(world, ctx, name);
    const { actor: _actor, ...facts } = person;
    world.note(JSON.stringify(facts));
    people.push(person);
  }
  return people;
}
