import { z } from "zod";
import { actorOf } from "@/lib/core/accounts/users";
import { MESSAGE_LIMIT, type Saying, say } from "@/lib/core/conversations/messages";
import { later } from "@/lib/platform/clock";
import type { Scope, Tx } from "@/lib/platform/ctx";
import type { Need as NeedRow, Prisma } from "@/lib/platform/db/generated/client";
import { Refusal } from "@/lib/platform/errors";
import { newId } from "@/lib/platform/ids";
import type { Job } from "@/lib/platform/jobs/job";
import { wake } from "@/lib/platform/jobs/wake";
import {
  type Actor,
  type ById,
  type Command,
  command,
  NoInput,
  Paging,
  type Procedure,
  procedure,
  sizedText,
} from "@/lib/platform/operation";
import { escapeMarkdown, storableDeep } from "@/lib/platform/text";
import { type Answer, type Askable, needKindOf, type Shown } from "./kind";
import { type Given, readAnswer } from "./read-answer";

const State = z.enum(["open", "answered", "withdrawn", "expired"]);

export const NeedResponse = z.object({
  option: z.int().nullable(),
  edit: z.record(z.string(), z.unknown()).optional(),
});

/** Once it is answered, `option` is the one chosen, or null for words. `answer` alone is a label in that day's language. */
export type Need = Shown &
  Partial<z.infer<typeof NeedResponse>> & {
    id: string;
    kind: string;
    /** It only offers choices under a message, such as an item's reminder. */
    offer?: boolean;
    state: z.infer<typeof State>;
    answer: string | null;
    /** Why it was withdrawn, in the user's language. */
    reason: string | null;
    expiresAt: Date | null;
    createdAt: Date;
  };

type Asking<Payload> = {
  subject: string;
  conversationId: string;
  payload: Payload;
  /** Also says it in the conversation. A reply to that message enters this thread, or is about this subject. */
  push?: ({ threadId: string } | { subject: string } | { class: "reply" | "reminder"; subject?: string }) &
    Partial<Pick<Saying, "text" | "files" | "outside"> & { key: string }>;
  /** The person is waiting for it, or work stands still until they answer. */
  awaited?: boolean;
  expiresAt?: Date;
  /** Brings its expiry forward to this long after its message is delivered. */
  goodForMs?: number;
};

export function needOf(scope: Scope, user: Actor, row: NeedRow): Need {
  const kind = needKindOf(scope, row.kind);
  const { id, answer, reason, expiresAt, createdAt } = row;
  const shown = kind.show(kind.payload.parse(row.payload), user.locale);
  return {
    id,
    kind: kind.shownAs ?? kind.name,
    ...(kind.offer && { offer: true }),
    ...shown,
    state: State.parse(row.state),
    answer,
    ...NeedResponse.safeParse(row.response).data,
    reason,
    expiresAt,
    createdAt,
  };
}

/** A heading and a body, as every message about a piece of work is written. */
export function titled(title: string, text: string): string {
  return `**${escapeMarkdown(title)}**\n\n${text}`;
}

/** The reverse of `titled`. The title is empty where there is none. */
export function untitled(message: string): { title: string; text: string } {
  const [heading, title = ""] = /^\*\*((?:[^*\\\n]|\\.){1,500})\*\*\n\n/.exec(message) ?? [""];
  return { title: title.replace(/\\(.)/g, "$1"), text: message.slice(heading.length) };
}

/** Has the outbox withdraw a closed need's messages, or take their buttons back. */
async function retract(tx: Tx, { id, userId }: NeedRow): Promise<void> {
  const messages = await tx.db.message.findMany({ where: { needId: id, userId }, select: { conversationId: true } });
  for (const conversationId of new Set(messages.map((message) => message.conversationId)))
    await wake(tx, "outbox", conversationId);
}

/** Opens a need. A repeated key opens nothing more. */
export async function ask<Payload extends Prisma.InputJsonObject>(
  tx: Tx,
  user: Actor,
  kind: Askable<Payload>,
  key: string,
  { push, awaited, payload, ...asking }: Asking<Payload>,
): Promise<void> {
  const id = newId();
  const data = { ...asking, payload: storableDeep(payload), id, userId: user.id, key, kind: kind.name };
  const { count } = await tx.db.need.createMany({
    data: { ...data, state: "open", createdAt: tx.clock.now() },
    skipDuplicates: true,
  });
  if (count === 0) return;
  tx.live.changed(tx, user.id);
  if (asking.expiresAt) await wake(tx, expiryJob.name, id, asking.expiresAt);
  if (!push) return;
  const { title, text } = kind.show(payload, user.locale);
  const conversation = { id: asking.conversationId, userId: user.id };
  await say(tx, conversation, push.key ?? `need:${id}`, {
    class: "need",
    text: titled(title, text),
    needId: id,
    awaited,
    ...push,
  });
}

/** Starts the clock of a need whose message has just been delivered. */
export async function needDelivered(tx: Tx, userId: string, id: string): Promise<void> {
  const need = await tx.db.need.findFirst({ where: { id, userId, state: "open" } });
  const expiresAt = need?.goodForMs && later(tx.clock, need.goodForMs);
  if (!expiresAt || (need.expiresAt && need.expiresAt <= expiresAt)) return;
  await wake(tx, expiryJob.name, id, expiresAt);
  await tx.db.need.updateMany({ where: { id, userId, state: "open" }, data: { expiresAt } });
  tx.live.changed(tx, userId);
}

export type NeedFilter = {
  subject?: string | { in: string[] };
  kind?: string | { in: string[] };
  id?: string;
  key?: { startsWith: string };
  conversationId?: string;
  createdAt?: { lt: Date };
};

/** What waits for the person, which no offer does. */
function waitingFor({ seams }: Scope, userId: string): Prisma.NeedWhereInput {
  const offers = seams.needKinds.flatMap(({ name, offer }) => (offer ? name : []));
  return { userId, state: "open", kind: { notIn: offers } };
}

/** Oldest first. An offer is found only by its id or its kind. */
export function openNeeds(scope: Scope, userId: string, filter: NeedFilter = {}): Promise<NeedRow[]> {
  const open = (filter.id ?? filter.kind) ? { userId, state: "open" } : waitingFor(scope, userId);
  return scope.db.need.findMany({ where: { ...filter, ...open }, orderBy: { seq: "asc" } });
}

/** Closes needs that no longer wait for the person, and returns them. */
export async function withdraw(tx: Tx, userId: string, filter: NeedFilter, reason: string): Promise<NeedRow[]> {
  tx.live.changed(tx, userId);
  const data = { state: "withdrawn", reason, closedAt: tx.clock.now() };
  const rows = await tx.db.need.updateManyAndReturn({ where: { ...filter, userId, state: "open" }, data });
  for (const row of rows) await retract(tx, row);
  return rows;
}

/** Says which conversation a need is asked in from now on. */
export async function moveNeed(tx: Tx, userId: string, id: string, conversationId: string): Promise<void> {
  await tx.db.need.updateMany({ where: { id, userId }, data: { conversationId } });
}

/** The conditional update is what makes the first answer win. Null for those that lose. */
export async function closeNeed(
  tx: Tx,
  user: Actor,
  need: NeedRow,
  answer: Answer | "expired",
): Promise<NeedRow | null> {
  if (user.caller !== undefined) throw new Refusal("forbidden", "Only the person can answer.", "只有本人才能回答。");
  const kind = needKindOf(tx, need.kind);
  await kind.hold?.(tx, need.subject, user.id);
  const closedAt = tx.clock.now();
  const data =
    answer === "expired"
      ? { state: answer, closedAt }
      : {
          state: "answered",
          answer: answer.text,
          response: { option: answer.option, edit: answer.edit as Prisma.InputJsonValue },
          closedAt,
        };
  // Its expiry's job may be late, as after a sleep.
  const inTime = answer === "expired" ? {} : { OR: [{ expiresAt: null }, { expiresAt: { gt: closedAt } }] };
  const where = { ...inTime, id: need.id, userId: user.id, state: "open" };
  const [row] = await tx.db.need.updateManyAndReturn({ where, data });
  if (!row) return null;
  tx.live.changed(tx, user.id);
  await kind.settle(tx, user, { ...row, payload: kind.payload.parse(row.payload) }, answer);
  await retract(tx, row);
  return row;
}

const expiryJob: Job = {
  name: "expiry",
  priority: "reminder",
  run: (_ctx, id, lease) =>
    lease.commit(async (tx) => {
      const need = await tx.db.need.findFirst({ where: { id, state: "open" } });
      if (!need?.expiresAt) return null;
      if (need.expiresAt > tx.clock.now()) return need.expiresAt;
      await closeNeed(tx, await actorOf(tx, need.userId), need, "expired");
      return null;
    }),
};

export const needJobs: Job[] = [expiryJob];

export const answerNeed: Command<ById & Given & { edit?: object }, Need> = command(
  z
    .object({
      id: z.string().max(100),
      option: z.int().min(1).optional(),
      text: sizedText(MESSAGE_LIMIT).optional(),
      edit: z.record(z.string(), z.unknown()).optional(),
    })
    .refine(({ option, text }) => (option === undefined) !== (text === undefined), "give either option or text"),
  async (tx, user, { id, edit, ...given }) => {
    const row = await tx.db.need.findFirst({ where: { id, userId: user.id } });
    if (!row) throw new Refusal("not_found", "There is no such need.", "没有找到这个待处理事项。");
    const need = needOf(tx, user, row);
    const answer = readAnswer(need, given);
    if (!answer && need.state === "open") {
      const range =
        need.options.length > 0 ? `option: choose from 1 to ${need.options.length}` : "option: there are none";
      const zh = need.acceptsText ? "请选择一个选项，或写下你的回答。" : "请选择一个选项。";
      throw new Refusal(
        "invalid_input",
        need.acceptsText ? `${range}, or give text that is not empty.` : `${range}.`,
        zh,
      );
    }
    if (edit && !need.action)
      throw new Refusal("invalid_input", "edit: this need has nothing to edit.", "这件事没有可以修改的内容。");
    const closed = answer && (await closeNeed(tx, user, row, { ...answer, edit }));
    if (!closed && need.expiresAt && need.expiresAt <= tx.clock.now() && need.state !== "answered")
      throw new Refusal("conflict", "This need has expired.", "这件事已经过期了。");
    if (!closed) throw new Refusal("conflict", "This need is already closed.", "这件事已经处理过了。");
    return needOf(tx, user, closed);
  },
);

export const listNeeds: Procedure<Paging, (Need & { agentId: string | null })[]> = procedure(
  Paging,
  async (ctx, user, { limit, offset }) => {
    const rows = await ctx.db.need.findMany({
      where: waitingFor(ctx, user.id),
      include: { conversation: { select: { agentId: true } } },
      orderBy: { seq: "desc" },
      take: limit,
      skip: offset,
    });
    return rows.map((row) => ({ ...needOf(ctx, user, row), agentId: row.conversation?.agentId ?? null }));
  },
);

export const countNeeds: Procedure<object, number> = procedure(NoInput, (ctx, user) =>
  ctx.db.need.count({ where: waitingFor(ctx, user.id) }),
);

/** Those of these needs that are closed. */
export const listClosedNeeds: Procedure<{ ids: string[] }, Need[]> = procedure(
  z.object({ ids: z.array(z.string().max(100)).max(10_000) }),
  async (ctx, user, { ids }) => {
    const rows = await ctx.db.need.findMany({ where: { userId: user.id, id: { in: ids }, state: { not: "open" } } });
    return rows.map((row) => needOf(ctx, user, row));
  },
);
