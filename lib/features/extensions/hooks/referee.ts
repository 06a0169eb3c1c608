import { z } from "zod";
import { toUsd } from "@/lib/core/runs/budgets";
import type { Asking, Referee, Ruling } from "@/lib/core/runs/referee";
import { type ActiveRun, type Hook, kindOf, type Outcome, type RunRef, StoredPins } from "@/lib/core/runs/run";
import { describeFault } from "@/lib/core/runs/texts";
import type { Scope } from "@/lib/platform/ctx";
import { wake } from "@/lib/platform/jobs/wake";
import type { Actor } from "@/lib/platform/operation";
import { askFirst, book, callId, callOnce, hearsOf, hooksAt } from "./calls";
import { Event, eventOf, type MessageFacts, type Place, runEvent } from "./events";
import { hookCallsJob } from "./job";

const Unread = z.array(z.object({ body: z.object({ text: z.string() }) }));

const afterKey = (stepId: string): string => `after:${stepId}`;

/** What it is about to read, but for Errand's notes. A chat's earlier input was some other run's. */
async function inputOf(scope: Scope, run: ActiveRun): Promise<string> {
  const where = { threadId: run.threadId, seq: null, ...(kindOf(scope, run).foreground && { quiet: false }) };
  const unread = Unread.parse(await scope.db.entry.findMany({ where, orderBy: { arrival: "asc" } }));
  return unread.flatMap(({ body }) => (body.text.startsWith("<errand>") ? [] : body.text)).join("\n");
}

async function endingOf(scope: Scope, user: Actor, run: RunRef, ending: Outcome): Promise<Event> {
  const row = await scope.db.run.findUnique({ where: { id: run.id }, select: { pins: true } });
  const { _sum } = await scope.db.step.aggregate({ where: { runId: run.id, priced: true }, _sum: { charge: true } });
  const failure = ending.outcome === "failed" ? describeFault(ending.fault, user.locale) : null;
  const facts = { outcome: ending.outcome, failure, costUsd: toUsd(_sum.charge ?? 0) };
  return runEvent("run_end", user, scope.clock.now(), { ...run, pins: StoredPins.safeParse(row?.pins).data }, facts);
}

const referee: Referee = {
  async start(asking, run) {
    const { ctx, user } = asking;
    const event = runEvent("run_start", user, ctx.clock.now(), run, { input: await inputOf(ctx, run) });
    return askFirst(asking, await hooksAt(ctx, user.id, "run_start"), {
      key: `start:${run.id}`,
      about: run.kind,
      event,
    });
  },

  async before(asking, run, { stepId, tool, essential, ...call }) {
    const { ctx, user } = asking;
    const hooks = (await hooksAt(ctx, user.id, "before_tool")).filter((hook) => hearsOf(hook, tool, essential));
    const event = runEvent("before_tool", user, ctx.clock.now(), run, { tool: { id: stepId, name: tool, ...call } });
    // An approval may come hours later, and with other arguments, so it is asked about afresh.
    return askFirst(asking, hooks, { key: `before:${stepId}:${call.approval}`, about: tool, event });
  },

  async ran(tx, user, run, { stepId, tool, ...call }, awaited) {
    const hooks = (await hooksAt(tx, user.id, "after_tool")).filter((hook) => hearsOf(hook, tool));
    if (hooks.length === 0) return false;
    const event = runEvent("after_tool", user, tx.clock.now(), run, { tool: { id: stepId, name: tool, ...call } });
    await book(tx, hooks, { key: afterKey(stepId), about: tool, event }, run.threadId, awaited);
    if (!awaited) await wake(tx, hookCallsJob, run.threadId);
    return true;
  },

  // The call has run, so every hook hears of it, and one that fails changes nothing.
  async after(asking, _run, stepId) {
    const { ctx, user } = asking;
    const ruling: Ruling = { notes: [] };
    for (const hook of await hooksAt(ctx, user.id, "after_tool")) {
      const call = await ctx.db.hookCall.findUnique({ where: { id: callId(hook.id, afterKey(stepId)) } });
      const event = Event.parse(call?.event ?? { type: "after_tool" });
      const got = call && (await callOnce(asking, hook, call.id, { about: call.about, event }));
      if (got?.state === "noted") ruling.notes.push({ by: hook.name, text: got.text });
      if (got?.state === "blocked") ruling.block ??= { by: hook.name, text: got.text, failed: false };
    }
    return ruling;
  },

  async ended(tx, user, run, ending) {
    const { id, kind, threadId } = run;
    const where = { threadId, state: "pending", awaited: true };
    const left = await tx.db.hookCall.updateMany({ where, data: { awaited: false } });
    const hooks = await hooksAt(tx, user.id, "run_end");
    if (hooks.length > 0)
      await book(
        tx,
        hooks,
        { key: `end:${id}`, about: kind, event: await endingOf(tx, user, run, ending) },
        threadId,
        false,
      );
    if (left.count + hooks.length > 0) await wake(tx, hookCallsJob, threadId);
  },
};

export const ownHooks: Hook = { referee };

/** What a user's hooks make of a message of theirs. */
export async function rulingOnMessage(asking: Asking, place: Place, message: MessageFacts): Promise<Ruling> {
  const { ctx, user } = asking;
  const event = eventOf("message", user, ctx.clock.now(), place, { message });
  return askFirst(asking, await hooksAt(ctx, user.id, "message"), { key: `message:${message.id}`, about: "", event });
}
