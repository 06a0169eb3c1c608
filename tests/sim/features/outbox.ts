import type { Feature } from "../feature";
import { answersTo } from "./needs";

export const outbox: Feature = (sim) => {
  const { world, people, channels } = sim;
  const { db } = world;
  const undelivered = (messageId: string) =>
    db.need.findMany({ where: { kind: "undelivered", payload: { path: ["messageId"], equals: messageId } } });

  return {
    checks: {
      async *"nothing is delivered twice"() {
        const resends = answersTo(sim, "undelivered").filter(({ option }) => option === 1);
        for (const [key, copies] of groupByKey(channels.deliveries)) {
          if (copies.length === 1) continue;
          const asked = (await undelivered(key.replace(/-\d+$/, ""))).map(({ id }) => id);
          for (const [earlier, { step, text }] of copies.entries()) {
            const allowed = resends.filter(({ need, began }) => asked.includes(need.id) && began <= step).length;
            if (earlier > allowed) yield `${JSON.stringify(text)} came again at step ${step}, unasked`;
          }
        }
      },

      async *"a message arrives, or the person is told"() {
        const onWeb = people.filter(({ channel }) => channel === "web").map(({ actor }) => actor.id);
        const parts = [...groupByKey(channels.deliveries)];
        for (const { id, userId, state, text, needId } of await db.message.findMany({
          where: { state: { not: null } },
        })) {
          const got = parts.flatMap(([key, [first]]) => (key.startsWith(id) ? [first?.text] : [])).join("");
          const fine =
            state === "sent"
              ? onWeb.includes(userId) || got === text
              : state === "withdrawn"
                ? needId !== null && (await db.need.count({ where: { id: needId, state: "open" } })) === 0
                : (state === "failed" || state === "unknown") && (await undelivered(id)).length > 0;
          if (!fine) yield `${JSON.stringify(text)} is ${state}, and the channel got ${JSON.stringify(got)}`;
          world.count(`messages ${state}`);
        }
      },
    },
  };
};

function groupByKey<T extends { key: string }>(items: T[]) {
  const groups = new Map<string, T[]>();
  for (const item of items) groups.set(item.key, [...(groups.get(item.key) ?? []), item]);
  return groups;
}
