// The journal of hooks' calls. A call may have effects, so its intent commits first and it is never made twice.
import { createHash } from "node:crypto";
import { z } from "zod";
import { names } from "@/lib/core/agents/tool-lists";
import type { Asking, Ruling } from "@/lib/core/runs/referee";
import { later } from "@/lib/platform/clock";
import type { Ctx, Scope, Tx } from "@/lib/platform/ctx";
import type { Hook } from "@/lib/platform/db/generated/client";
import { transact } from "@/lib/platform/db/transact";
import type { HookPoint } from "@/lib/platform/operation";
import { storableDeep } from "@/lib/platform/text";
import { DAY } from "@/lib/platform/wall";
import { ANSWERS, type Answer, answer } from "./answer";
import { deliver } from "./deliver";
import type { Occasion } from "./events";
import { TEXTS } from "./texts";

/** Far longer than a call can wait for an approval. */
const KEPT_MS = 14 * DAY;
const PRUNE_BATCH = 50;

/** The same whenever this hook is asked about this cause. */
export function callId(hookId: string, key: string): string {
  return `call_${createHash("sha256").update(`${hookId}\n${key}`).digest("hex").slice(0, 32)}`;
}

/** In the order in which they were made. */
export function hooksAt(scope: Scope, userId: string, point: HookPoint): Promise<Hook[]> {
  return scope.db.hook.findMany({ where: { userId, enabled: true, points: { has: point } }, orderBy: { seq: "asc" } });
}

/** A tool that the loop needs must be named in full, or a broken hook would keep a run from even saying so. */
export function hearsOf({ tools }: Pick<Hook, "tools">, tool: string, essential = false): boolean {
  return essential ? tools.includes(tool) : tools.length === 0 || names(tools, tool);
}

/** Stores calls that are to be made after this commit. Their run makes them if they are `awaited`. */
export async function book(
  tx: Tx,
  hooks: Hook[],
  occasion: Occasion,
  threadId: string,
  awaited: boolean,
): Promise<void> {
  const { key, about, event } = occasion;
  const stored = JSON.stringify(storableDeep(JSON.parse(JSON.stringify(event))));
  // A hook that is being deleted gets no row, where a plain insert would fail the step's commit.
  for (const { id } of hooks)
    await tx.db.$executeRaw`
      INSERT INTO "HookCall" ("id", "userId", "hookId", "point", "about", "state", "event", "threadId", "awaited", "createdAt")
      SELECT ${callId(id, key)}, "userId", "id", ${event.type}, ${about}, 'pending', ${stored}::jsonb, ${threadId},
        ${awaited}::boolean, ${tx.clock.now()}::timestamptz FROM "Hook" WHERE "id" = ${id} FOR KEY SHARE
      ON CONFLICT DO NOTHING`;
}

/** True if the call may now be made. */
export async function begin(tx: Tx, hook: Hook, id: string, { about, event }: Omit<Occasion, "key">): Promise<boolean> {
  const begun = await tx.db.$executeRaw`
    INSERT INTO "HookCall" ("id", "userId", "hookId", "point", "about", "state", "createdAt")
    SELECT ${id}, "userId", "id", ${event.type}, ${about}, 'started', ${tx.clock.now()}::timestamptz
    FROM "Hook" WHERE "id" = ${hook.id} FOR KEY SHARE
    ON CONFLICT ("id") DO UPDATE SET "state" = 'started', "event" = NULL, "createdAt" = EXCLUDED."createdAt"
    WHERE "HookCall"."state" = 'pending'`;
  return begun > 0;
}

/** Not under a lease: what a hook answered is worth keeping, whoever holds the job by now. */
export function finish(ctx: Ctx, hook: Hook, id: string, got: Answer & { ms?: number }): Promise<void> {
  return transact(ctx, "chat", async (tx) => {
    await tx.db.hookCall.updateMany({ where: { id, state: "started" }, data: { ...got, threadId: null } });
    await tx.db.$executeRaw`
      DELETE FROM "HookCall" WHERE "id" IN (SELECT "id" FROM "HookCall" WHERE "hookId" = ${hook.id}
        AND "createdAt" < ${later(tx.clock, -KEPT_MS)}::timestamptz AND "state" <> 'pending'
        LIMIT ${PRUNE_BATCH} FOR UPDATE SKIP LOCKED)`;
    tx.live.changed(tx, hook.userId);
  });
}

/** A hook's answer to one call, made now or before. Null if the hook has been deleted. */
export async function callOnce(
  asking: Asking,
  hook: Hook,
  id: string,
  occasion: Omit<Occasion, "key">,
): Promise<Answer | null> {
  const { ctx, lease, user, signal } = asking;
  const cut = answer("unknown", TEXTS[user.locale].cut);
  if (signal.aborted) return cut;
  if (await lease.commit((tx) => begin(tx, hook, id, occasion))) {
    const got = await deliver(asking, hook, id, occasion.event);
    await finish(ctx, hook, id, got);
    return got;
  }
  const earlier = await ctx.db.hookCall.findUnique({ where: { id } });
  if (earlier?.state !== "started") return earlier && answer(z.enum(ANSWERS).parse(earlier.state), earlier.text);
  await finish(ctx, hook, id, cut);
  return cut;
}

/** Asks each hook in turn about what has not happened yet. The first that does not let it pass blocks it. */
export async function askFirst(asking: Asking, hooks: Hook[], occasion: Occasion): Promise<Ruling> {
  const notes: Ruling["notes"] = [];
  for (const hook of hooks) {
    const got = await callOnce(asking, hook, callId(hook.id, occasion.key), occasion);
    if (!got || got.state === "passed") continue;
    const remark = { by: hook.name, text: got.text };
    if (got.state !== "noted") return { notes, block: { ...remark, failed: got.state !== "blocked" } };
    notes.push(remark);
  }
  return { notes };
}
