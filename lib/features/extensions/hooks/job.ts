import { actorOf } from "@/lib/core/accounts/users";
import { noteOf } from "@/lib/core/runs/referee";
import { tell } from "@/lib/core/runs/threads";
import type { Job } from "@/lib/platform/jobs/job";
import type { Restorer } from "@/lib/platform/restored";
import { callOnce } from "./calls";
import { Event } from "./events";
import { TEXTS } from "./texts";

/** Makes a thread's calls that no run waits for, in order. What a hook says then is read when the thread next runs. */
export const hookCallsJob: Job = {
  name: "hook-calls",
  priority: "background",
  async run(ctx, threadId, lease) {
    const signal = AbortSignal.any([lease.signal, lease.overdue]);
    do {
      const where = { threadId, awaited: false };
      const call = await ctx.db.hookCall.findFirst({ where, include: { hook: true }, orderBy: { seq: "asc" } });
      if (!call) return null;
      const { id, hook, about } = call;
      const asking = { ctx, lease, signal, user: await actorOf(ctx, call.userId) };
      const got = await callOnce(asking, hook, id, { about, event: Event.parse(call.event ?? { type: call.point }) });
      if (got?.text && (got.state === "noted" || got.state === "blocked"))
        await lease.commit(async (tx) => {
          const thread = await tx.db.thread.findUnique({ where: { id: threadId } });
          const input = { text: noteOf([{ by: hook.name, text: got.text }]), untrusted: true };
          if (thread) await tell(tx, thread, `hooks:${id}`, input, "quiet");
        });
    } while (!lease.spent());
    return ctx.clock.now();
  },
};

export const hookRestorer: Restorer = {
  async settle(tx, { id, locale }) {
    await tx.db.$executeRaw`
      UPDATE "HookCall" SET "state" = 'unknown', "text" = ${TEXTS[locale].restored}, "event" = NULL, "threadId" = NULL
      WHERE "userId" = ${id} AND "state" IN ('pending', 'started')`;
    return [];
  },
};
