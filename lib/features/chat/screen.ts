// The messages that wait for hooks: one at a time and in order, with no transaction open while a hook runs.
import { z } from "zod";
import { actorOf } from "@/lib/core/accounts/users";
import { isOnWeb } from "@/lib/core/conversations/conversations";
import { filesOf, say } from "@/lib/core/conversations/messages";
import { endWait, firstWaiting, lockConversation, SCREEN_JOB } from "@/lib/core/conversations/screening";
import { type Remark, remarked } from "@/lib/core/runs/referee";
import { describeBlock } from "@/lib/core/runs/refereeing";
import type { MessageFacts } from "@/lib/features/extensions/hooks/events";
import { rulingOnMessage } from "@/lib/features/extensions/hooks/referee";
import { passToTask } from "@/lib/features/tasks/operations";
import { passToWorkers } from "@/lib/features/tasks/workers/operations";
import type { Scope, Tx } from "@/lib/platform/ctx";
import type { Conversation, Message } from "@/lib/platform/db/generated/client";
import { attempt } from "@/lib/platform/db/transact";
import { isRefusal } from "@/lib/platform/errors";
import { words } from "@/lib/platform/i18n";
import type { Job } from "@/lib/platform/jobs/job";
import { wake } from "@/lib/platform/jobs/wake";
import type { Actor } from "@/lib/platform/operation";
import type { Restorer } from "@/lib/platform/restored";
import { escapeMarkdown } from "@/lib/platform/text";
import { route } from "./route";
import { TEXTS } from "./texts";

const UNREAD = words(
  "Messages of yours that were waiting for a hook. Send them again if need be",
  "当时还在等钩子检查的消息。需要的话请再发一次",
);

const Quote = z.object({ serviceId: z.string(), text: z.string(), picked: z.string(), at: z.number() }).partial();

/** What a message came with, besides its words and files. One from a task's page names that task. */
const Parcel = z.object({
  taskId: z.string().optional(),
  toWorkers: z.boolean().optional(),
  targetId: z.string().optional(),
  at: z.coerce.date().optional(),
  replyTo: z.union([z.object({ id: z.string() }), Quote]).optional(),
  shared: z.string().optional(),
  edited: z.boolean().optional(),
  spoken: z.boolean().optional(),
  notes: z.array(z.string()).optional(),
  expanded: z.boolean().optional(),
  trouble: z.string().optional(),
});

type Parcel = z.infer<typeof Parcel>;

function messageNamed(scope: Scope, { conversationId }: Message, id?: string | null): Promise<Message | null> {
  return id ? scope.db.message.findFirst({ where: { id, conversationId } }) : Promise.resolve(null);
}

async function factsOf(scope: Scope, message: Message, parcel: Parcel): Promise<MessageFacts> {
  const { replyTo, shared = null, edited = false, taskId = null } = parcel;
  const quoted = await messageNamed(scope, message, message.replyToId);
  const words = quoted?.text ?? (replyTo && "text" in replyTo ? replyTo.text : undefined);
  const quote = quoted?.screening ? null : (words ?? null);
  return { id: message.id, text: message.text, files: filesOf(message), quote, shared, edited, taskId };
}

async function answer(tx: Tx, { id, conversationId, userId }: Message, text: string): Promise<void> {
  await say(tx, { id: conversationId, userId }, `reply:${id}`, { class: "reply", text, outside: true });
}

async function handOn(
  tx: Tx,
  user: Actor,
  conversation: Conversation,
  message: Message,
  { taskId, toWorkers, targetId, ...rest }: Parcel,
  remarks: Remark[],
): Promise<void> {
  const { id: messageId, key, text, serviceId } = message;
  if (taskId) {
    const input = { text, messageId, untrusted: remarks.length > 0 || undefined };
    const heard = { key, input, conversationId: conversation.id, about: remarked(remarks) };
    const done = await attempt(tx, () => (toWorkers ? passToWorkers : passToTask)(tx, user, taskId, heard));
    if (isRefusal(done)) await answer(tx, message, escapeMarkdown(done.words[user.locale]));
    return;
  }
  const incoming = { ...rest, key, text, files: filesOf(message), serviceId: serviceId ?? undefined, remarks };
  const quoted = await messageNamed(tx, message, message.replyToId);
  await route({ tx, user, conversation, incoming, message, quoted }, await messageNamed(tx, message, targetId));
  if (!isOnWeb(conversation)) await wake(tx, "typing", conversation.id);
}

export const screenJob: Job = {
  name: SCREEN_JOB,
  priority: "chat",
  async run(ctx, id, lease) {
    const signal = AbortSignal.any([lease.signal, lease.overdue]);
    do {
      const waiting = await firstWaiting(ctx, id);
      const place = waiting && (await ctx.db.conversation.findUnique({ where: { id } }));
      if (!waiting || !place) return null;
      const user = await actorOf(ctx, waiting.userId);
      const parcel = Parcel.parse(waiting.parcel);
      const where = { agentId: place.agentId, conversationId: id, group: place.group };
      const ruling = user.disabled
        ? null
        : await rulingOnMessage({ ctx, lease, user, signal }, where, await factsOf(ctx, waiting, parcel));
      await lease.commit(async (tx) => {
        const conversation = await lockConversation(tx, id);
        const message = await endWait(tx, waiting, ruling ? (ruling.block ? "blocked" : null) : "stopped");
        if (!conversation || !message || !ruling) return;
        if (ruling.block) await answer(tx, message, describeBlock(ruling.block, "message", user.locale));
        else await handOn(tx, user, conversation, message, parcel, ruling.notes);
      });
    } while (!lease.spent());
    return ctx.clock.now();
  },

  // So that one message which cannot be taken does not hold up those behind it.
  async giveUp(tx, id) {
    await lockConversation(tx, id);
    const waiting = await firstWaiting(tx, id);
    if (!waiting) return;
    await endWait(tx, waiting, "stopped");
    await answer(tx, waiting, TEXTS[(await actorOf(tx, waiting.userId)).locale].notTaken);
    await wake(tx, screenJob, id);
  },
};

/** The original server has likely handed them on. */
export const screenRestorer: Restorer = {
  async settle(tx, user) {
    const where = { userId: user.id, screening: "waiting" };
    const waiting = await tx.db.message.findMany({ where, orderBy: { seq: "asc" } });
    for (const message of waiting) await endWait(tx, message, "stopped");
    return [{ heading: UNREAD, items: waiting.map(({ text }) => text) }];
  },
};
