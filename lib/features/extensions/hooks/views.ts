import { z } from "zod";
import { later } from "@/lib/platform/clock";
import type { Scope } from "@/lib/platform/ctx";
import type { HookCall as CallRow, Hook as HookRow } from "@/lib/platform/db/generated/client";
import { Refusal } from "@/lib/platform/errors";
import {
  type Actor,
  ById,
  HOOK_POINTS,
  type HookPoint,
  NoInput,
  Paging,
  type Procedure,
  procedure,
} from "@/lib/platform/operation";
import { ANSWERS } from "./answer";
import { obstacleToCommands } from "./command";
import { TEXTS } from "./texts";

export const MOST_SECONDS = 60;

const Point = z.enum(HOOK_POINTS);
const State = z.enum(["pending", "started", ...ANSWERS]);

export type HookCall = Pick<CallRow, "id" | "about" | "text" | "detail" | "ms" | "createdAt"> & {
  point: HookPoint;
  state: z.infer<typeof State>;
};

export type Hook = Pick<
  HookRow,
  "id" | "name" | "tools" | "command" | "url" | "timeoutSeconds" | "enabled" | "createdAt"
> & { points: HookPoint[]; lastCall: HookCall | null };

/** A call that a crash cut stays `started` if nothing comes back for its answer. */
function callOf({ clock }: Scope, { locale }: Actor, row: CallRow): HookCall {
  const { id, about, text, detail, ms, createdAt } = row;
  const call = { id, point: Point.parse(row.point), about, state: State.parse(row.state), text, detail, ms, createdAt };
  const lost = call.state === "started" && createdAt < later(clock, -2 * MOST_SECONDS * 1_000);
  return lost ? { ...call, state: "unknown", text: TEXTS[locale].cut } : call;
}

export async function hookOf(scope: Scope, user: Actor, row: HookRow): Promise<Hook> {
  const { id, name, tools, command, url, timeoutSeconds, enabled, createdAt } = row;
  const where = { hookId: id, state: { in: [...ANSWERS] } };
  const last = await scope.db.hookCall.findFirst({ where, orderBy: { seq: "desc" } });
  const points = z.array(Point).parse(row.points);
  const lastCall = last && callOf(scope, user, last);
  return { id, name, points, tools, command, url, timeoutSeconds, enabled, lastCall, createdAt };
}

export async function requireHook(scope: Scope, userId: string, id: string): Promise<HookRow> {
  const found = await scope.db.hook.findFirst({ where: { id, userId } });
  if (!found) throw new Refusal("not_found", "There is no such hook.", "没有找到这个钩子。");
  return found;
}

export const listHooks: Procedure<Paging, Hook[]> = procedure(Paging, async (ctx, user, { limit, offset }) => {
  const page = { orderBy: { seq: "desc" }, take: limit, skip: offset } as const;
  const rows = await ctx.db.hook.findMany({ where: { userId: user.id }, ...page });
  return Promise.all(rows.map((row) => hookOf(ctx, user, row)));
});

export const getHook: Procedure<ById, Hook> = procedure(ById, async (ctx, user, { id }) =>
  hookOf(ctx, user, await requireHook(ctx, user.id, id)),
);

export const listHookCalls: Procedure<ById & Paging, HookCall[]> = procedure(
  Paging.extend({ id: z.string().max(100) }),
  async (ctx, user, { id, limit, offset }) => {
    await requireHook(ctx, user.id, id);
    const page = { orderBy: { seq: "desc" }, take: limit, skip: offset } as const;
    return (await ctx.db.hookCall.findMany({ where: { hookId: id }, ...page })).map((row) => callOf(ctx, user, row));
  },
);

/** Why this host runs no command for a hook, in the user's language. Null if it does. */
export const getCommandObstacle: Procedure<object, string | null> = procedure(
  NoInput,
  async (ctx, { locale }) => obstacleToCommands(ctx)?.[locale] ?? null,
);
