import { z } from "zod";
import { plain, typedNumber } from "@/lib/core/accounts/fields";
import { lockUser, setHookPoints } from "@/lib/core/accounts/users";
import { checkLists, names, ToolPatterns } from "@/lib/core/agents/tool-lists";
import type { Ctx, Tx } from "@/lib/platform/ctx";
import type { Hook as HookRow } from "@/lib/platform/db/generated/client";
import { transact } from "@/lib/platform/db/transact";
import { Refusal } from "@/lib/platform/errors";
import { newId } from "@/lib/platform/ids";
import {
  type Actor,
  ById,
  type Command,
  command,
  HOOK_POINTS,
  type HookPoint,
  type Procedure,
  procedure,
} from "@/lib/platform/operation";
import { oneLine } from "@/lib/platform/text";
import type { Answer } from "./answer";
import { begin, callId, finish } from "./calls";
import { requireCommands } from "./command";
import { bodyOf, deliver } from "./deliver";
import { sampleOf } from "./events";
import { newSecret } from "./post";
import { type Hook, hookOf, MOST_SECONDS, requireHook } from "./views";

const MOST_HOOKS = 20;
const USUAL_SECONDS = 10;

const Address = z
  .string()
  .max(2_000)
  .transform(plain)
  .pipe(z.url({ protocol: /^https?$/ }))
  .refine((url) => !/^[^/]*\/\/[^/?#]*@/.test(url), "must not hold a user name or password");

const Fields = z.strictObject({
  name: z.string().max(200).transform(oneLine).pipe(z.string().min(1).max(60)),
  points: z
    .array(z.enum(HOOK_POINTS))
    .min(1)
    .max(20)
    .transform((chosen) => HOOK_POINTS.filter((point) => chosen.includes(point))),
  tools: ToolPatterns,
  // A form sends CRLF, and a shell takes the CR for part of a word.
  command: z
    .string()
    .max(4_000)
    .transform((text) => text.replaceAll("\r\n", "\n").trim())
    .pipe(z.string().min(1))
    .nullable(),
  url: Address.nullable(),
  timeoutSeconds: typedNumber(z.int().min(1).max(MOST_SECONDS)),
  enabled: z.boolean(),
});

type Fields = z.infer<typeof Fields>;

/** `secret` is there only when it has just been made. */
export type SavedHook = Hook & { secret: string | null };

function check(ctx: Ctx, user: Actor, { command, url, tools = [] }: Partial<Fields>): void {
  if (command && url)
    throw new Refusal("invalid_input", "command, url: give only one of them.", "命令和网址只能填一个。");
  if (command) requireCommands(ctx, user);
  checkLists(ctx, { allow: null, ask: tools });
}

async function checkName(tx: Tx, userId: string, name: string, id = ""): Promise<void> {
  if ((await tx.db.hook.count({ where: { userId, name, id: { not: id } } })) > 0)
    throw new Refusal("conflict", `name: you have a hook "${name}" already.`, `已经有一个叫“${name}”的钩子了。`);
}

/** Ends every change, which the user's lock has made take turns. */
async function followHooks(tx: Tx, userId: string): Promise<void> {
  const on = await tx.db.hook.findMany({ where: { userId, enabled: true }, select: { points: true } });
  await setHookPoints(
    tx,
    userId,
    HOOK_POINTS.filter((point) => on.some(({ points }) => points.includes(point))),
  );
  tx.live.changed(tx, userId);
}

const needsTarget = (): Refusal =>
  new Refusal("invalid_input", "command, url: give one of them.", "请填写命令或网址。");

export const createHook: Procedure<Pick<Fields, "name" | "points"> & Partial<Fields>, SavedHook> = procedure(
  Fields.partial().required({ name: true, points: true }),
  async (ctx, user, fields) => {
    if (!fields.command && !fields.url) throw needsTarget();
    check(ctx, user, fields);
    const { id: userId } = user;
    const secret = fields.url ? newSecret() : null;
    return transact(ctx, "inbound", async (tx) => {
      await lockUser(tx, userId);
      await checkName(tx, userId, fields.name);
      if ((await tx.db.hook.count({ where: { userId } })) >= MOST_HOOKS)
        throw new Refusal(
          "conflict",
          `You have the limit of ${MOST_HOOKS} hooks. Delete one first.`,
          `钩子最多 ${MOST_HOOKS} 个，请先删除一个。`,
        );
      const { tools = [], timeoutSeconds = USUAL_SECONDS } = fields;
      const made = { id: newId(), userId, secret: secret && tx.secrets.seal(secret), createdAt: tx.clock.now() };
      const row = await tx.db.hook.create({ data: { ...fields, tools, timeoutSeconds, ...made } });
      await followHooks(tx, userId);
      return { ...(await hookOf(tx, user, row)), secret };
    });
  },
);

/** A command takes the place of an address, and the reverse. */
function targetOf(before: HookRow, { command, url }: Partial<Fields>): Pick<HookRow, "command" | "url"> {
  if (command || url) return { command: command ?? null, url: url ?? null };
  if ((command === null && before.command) || (url === null && before.url)) throw needsTarget();
  return { command: before.command, url: before.url };
}

/** A new address gets a new secret, as `renewSecret` does. */
export const updateHook: Procedure<ById & Partial<Fields> & { renewSecret?: boolean }, SavedHook> = procedure(
  Fields.partial().extend({ id: z.string().max(100), renewSecret: z.boolean().optional() }),
  async (ctx, user, { id, renewSecret, ...fields }) => {
    await requireHook(ctx, user.id, id);
    check(ctx, user, fields);
    return transact(ctx, "inbound", async (tx) => {
      await lockUser(tx, user.id);
      const before = await requireHook(tx, user.id, id);
      if (fields.name) await checkName(tx, user.id, fields.name, id);
      const target = targetOf(before, fields);
      const secret = target.url && (renewSecret || target.url !== before.url) ? newSecret() : null;
      const sealed = secret ? tx.secrets.seal(secret) : target.url && before.secret;
      const row = await tx.db.hook.update({ where: { id }, data: { ...fields, ...target, secret: sealed } });
      // What it no longer listens for is not sent to it later.
      const point = { notIn: row.enabled ? row.points : [] };
      await tx.db.hookCall.deleteMany({ where: { hookId: id, state: "pending", point } });
      await followHooks(tx, user.id);
      return { ...(await hookOf(tx, user, row)), secret };
    });
  },
);

export const deleteHook: Command<ById, ById> = command(ById, async (tx, user, { id }) => {
  await lockUser(tx, user.id);
  await requireHook(tx, user.id, id);
  await tx.db.hook.deleteMany({ where: { id } });
  await followHooks(tx, user.id);
  return { id };
});

export type Trial = Answer & { point: HookPoint; ms: number; event: object };

/** Calls it with a made-up event that is marked as a test, even while it is switched off. */
export const tryHook: Procedure<ById & { point?: HookPoint; text?: string }, Trial> = procedure(
  z.object({ id: z.string().max(100), point: z.enum(HOOK_POINTS).optional(), text: z.string().max(10_000).optional() }),
  async (ctx, user, { id, point: chosen, text }, key = newId()) => {
    const hook = await requireHook(ctx, user.id, id);
    const point = chosen ?? z.enum(HOOK_POINTS).parse(hook.points[0]);
    const [pattern = "web_read"] = hook.tools;
    const tool = ctx.seams.tools.find(({ name }) => names([pattern], name)) ?? { name: pattern };
    const event = sampleOf(point, user, ctx.clock.now(), tool, text || "Hello");
    const call = callId(id, `test:${key}`);
    if (!(await transact(ctx, "inbound", (tx) => begin(tx, hook, call, { about: "test", event }))))
      throw new Refusal("conflict", "That test has begun already.", "这次测试已经开始了。");
    const got = await deliver({ ctx, user, signal: new AbortController().signal }, hook, call, event);
    await finish(ctx, hook, call, got);
    return { ...got, point, event: bodyOf(hook, call, event) };
  },
);
