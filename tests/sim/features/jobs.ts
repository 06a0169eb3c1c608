import type { Feature } from "../feature";

export const jobs: Feature = ({ world, pieces }) => ({
  checks: {
    *"a job has one holder"() {
      const holders = new Map<string, (typeof pieces)[number]>();
      for (const piece of pieces) {
        const key = JSON.stringify(piece.visit.job);
        const late = holders.get(key)?.commits.find((step) => step > piece.began);
        if (late) yield `${piece.visit.name} was taken at step ${piece.began}, yet its old holder committed at ${late}`;
        holders.set(key, piece);
      }
    },

    async *"nothing is stuck"() {
      const { db } = world;
      const overdue = { OR: [{ dueAt: { lte: new Date(world.now) } }, { fence: { not: null } }, { cuts: { gt: 0 } }] };
      for (const job of await db.job.findMany({ where: overdue })) yield `job ${JSON.stringify(job)}`;
      for (const { kind, threadId, state } of await db.run.findMany({ where: { endedAt: null } }))
        yield `the ${kind} run of thread ${threadId} is ${state}`;
      for (const { id, name } of await db.step.findMany({ where: { state: "started" } }))
        yield `step ${id} (${name}) never ended`;
      for (const { threadId, key } of await db.entry.findMany({ where: { seq: null, quiet: false } }))
        yield `thread ${threadId} never read ${key}`;
    },
  },
});
