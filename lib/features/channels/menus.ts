// A person's templates in the slash menu of their private chats. Others share the bot, so its own menu has none.
import { digest } from "@/lib/core/accounts/hashes";
import { actorOf } from "@/lib/core/accounts/users";
import { updateConversation } from "@/lib/core/conversations/conversations";
import { COMMAND_MENU } from "@/lib/features/chat/commands";
import { templatesMenu } from "@/lib/features/extensions/templates/listing";
import { MENU_JOB } from "@/lib/features/extensions/templates/operations";
import { later } from "@/lib/platform/clock";
import type { Tx } from "@/lib/platform/ctx";
import type { Channel, Conversation } from "@/lib/platform/db/generated/client";
import { isRefusal, isUnreachable } from "@/lib/platform/errors";
import type { Job } from "@/lib/platform/jobs/job";
import { wake } from "@/lib/platform/jobs/wake";
import { MINUTE } from "@/lib/platform/wall";
import { callService, serviceOf } from "./service";

const CALL_MS = 15_000;
const RETRY_MS = 10 * MINUTE;

/** For a chat that the person has just written in, which may be new. */
export async function offerMenu(tx: Tx, { kind }: Channel, { id, userId, group, menu }: Conversation): Promise<void> {
  if (group || menu !== null || !serviceOf(tx, kind).setMenu) return;
  if ((await tx.db.template.count({ where: { userId } })) > 0) await wake(tx, MENU_JOB, userId);
  else await updateConversation(tx, id, { menu: "" });
}

/** Nothing depends on a menu, so one that the service refuses is left until the next change. */
export const menuJob: Job = {
  name: MENU_JOB,
  priority: "background",
  async run(ctx, userId, lease) {
    const kinds = ctx.seams.adapters.flatMap(({ kind, service }) => (service?.setMenu ? kind : []));
    const where = { userId, group: false, channel: { kind: { in: kinds }, mode: { not: null } } };
    const chats = await ctx.db.conversation.findMany({ where, include: { channel: true } });
    if (chats.length === 0) return null;
    const { locale } = await actorOf(ctx, userId);
    const own = await templatesMenu(ctx, userId);
    const all = [...COMMAND_MENU.map(({ name, description }) => ({ name, description: description[locale] })), ...own];
    let again: Date | null = null;
    for (const { id, channel, address, closed, menu } of chats) {
      const commands = closed || own.length === 0 ? null : all;
      const wanted = commands ? digest(JSON.stringify(commands)) : "";
      // Whoever has the chat now may have a menu of their own there.
      const heir = { channelId: channel.id, address, closed: false, menu: { gt: "" } };
      const stale = (menu ?? "") !== wanted && !(closed && (await ctx.db.conversation.count({ where: heir })) > 0);
      try {
        const limits = { ms: CALL_MS, stops: [lease.signal, lease.overdue] };
        if (stale)
          await callService(ctx, channel, limits, async (service, link) => service.setMenu?.(link, address, commands));
      } catch (error) {
        if (!isRefusal(error)) throw error;
        ctx.log.warn({ err: error, channel: channel.id }, "A chat's menu could not be set");
        if (isUnreachable(error) || error.code === "rate_limited") {
          again = later(ctx.clock, RETRY_MS);
          continue;
        }
      }
      const stored = closed ? null : wanted;
      if (stored !== menu) await lease.commit((tx) => updateConversation(tx, id, { menu: stored }));
    }
    return again;
  },
};
