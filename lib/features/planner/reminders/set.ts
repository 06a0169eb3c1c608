import type { AgentHeir } from "@/lib/core/agents/agents";
import { webConversation } from "@/lib/core/conversations/conversations";
import { hereOf } from "@/lib/features/planner/calendar/views";
import { labelOf, lockItems, type StoredItem, subjectOf } from "@/lib/features/planner/items/item";
import { openRule, remove } from "@/lib/features/rules/changes";
import type { StoredRule } from "@/lib/features/rules/rule";
import { handOver, holdRulesAbout, setTie } from "@/lib/features/rules/topic";
import type { Tx } from "@/lib/platform/ctx";
import type { Conversation } from "@/lib/platform/db/generated/client";
import { Refusal } from "@/lib/platform/errors";
import type { Actor } from "@/lib/platform/operation";
import { arm } from "./follow";
import { withdrawOffers } from "./offer";
import { placed } from "./surroundings";
import { TEXTS } from "./texts";
import { aim, Tie } from "./tie";
import { type Remind, tiedTo, type Wished, wishOf } from "./wish";

const MOST_REMINDERS = 10;

/** The conversation given, else where the item was said, else the private chat in which the person last wrote. */
async function destination(tx: Tx, userId: string, id: string | null, leaving?: string): Promise<Conversation> {
  const staying = leaving === undefined ? undefined : { not: leaving };
  const where = { userId, agentId: staying, group: false, closed: false };
  const orderBy = { lastInboundAt: "desc" } as const;
  const chat =
    (id && (await tx.db.conversation.findFirst({ where: { ...where, id } }))) ||
    (await tx.db.conversation.findFirst({
      where: { ...where, sideOfId: null, lastInboundAt: { not: null } },
      orderBy,
    }));
  if (chat) return chat;
  const agent = await tx.db.agent.findFirst({
    where: { userId, id: staying },
    orderBy: [{ createdAt: "asc" }, { id: "asc" }],
  });
  if (agent) return webConversation(tx, userId, agent.id);
  throw new Refusal("conflict", "A reminder needs an agent to send it.", "需要先有一个助手，才能发送提醒。");
}

/** Items are the user's, so their reminders outlive the agent that was to send them. */
export const remindersOutliveAgent: AgentHeir = async (tx, userId, agentId) => {
  await lockItems(tx, userId);
  if ((await tx.db.rule.count({ where: { userId, agentId, about: { not: null } } })) === 0) return;
  if ((await tx.db.agent.count({ where: { userId } })) > 1)
    await handOver(tx, userId, agentId, await destination(tx, userId, null, agentId));
};

export function requireOpen(item: StoredItem): void {
  if (item.status === "open") return;
  const label = labelOf(item);
  throw new Refusal("conflict", `${label} is closed. Restore it first.`, `${label} 已经关闭了，请先恢复它。`);
}

const holdReminders = (tx: Tx, item: StoredItem): Promise<StoredRule[]> =>
  holdRulesAbout(tx, item.userId, [subjectOf(item)]);

async function open(
  tx: Tx,
  user: Actor,
  item: StoredItem,
  key: string,
  wished: Wished,
  { agentId, conversationId }: Pick<StoredRule, "agentId" | "conversationId">,
): Promise<void> {
  const { at, tie } = await placed(tx, user, wished, { itemId: item.id });
  const schedule = { type: "once", at: new Date(at).toISOString() } as const;
  const draft = { kind: "reminder", text: item.title, schedule, agentId, conversationId } as const;
  await setTie(tx, await openRule(tx, user, key, draft), { about: subjectOf(item), tie });
}

/** Gives a held item one more reminder, unless it has one at that time. A repeated key does nothing more. */
export async function setReminder(
  tx: Tx,
  user: Actor,
  item: StoredItem,
  key: string,
  remind: Remind,
  conversationId = item.conversationId,
): Promise<void> {
  requireOpen(item);
  const wished = wishOf(item, remind, hereOf(tx, user));
  if (!wished) return;
  // Before the rules job's lock, which comes after a conversation's.
  const { id, agentId } = await destination(tx, user.id, conversationId);
  const rules = await holdReminders(tx, item);
  if (rules.some((rule) => rule.key === key || rule.dueAt?.getTime() === wished.at)) return;
  if (rules.filter(({ state }) => state !== "ended").length >= MOST_REMINDERS) {
    throw new Refusal(
      "conflict",
      `${labelOf(item)} has ${MOST_REMINDERS} reminders, which is the limit. Remove one first.`,
      `${labelOf(item)} 已有 ${MOST_REMINDERS} 个提醒，达到上限了。请先删除一个。`,
    );
  }
  await open(tx, user, item, key, wished, { agentId, conversationId: id });
}

/** Gives an event that takes over from another the reminders that follow its start. */
export async function copyReminders(tx: Tx, user: Actor, from: StoredItem, to: StoredItem): Promise<void> {
  for (const rule of await holdReminders(tx, from)) {
    const tie = Tie.parse(rule.tie);
    const when = { now: tx.clock.now().getTime(), zone: user.timezone, eager: false };
    const next = tie.follows && aim(to, { follows: tie.follows, told: null }, when);
    if (next) await open(tx, user, to, `${to.key}:${rule.id}`, tiedTo({ ...tie, told: null }, next), rule);
  }
}

async function holdReminder(tx: Tx, item: StoredItem, id: string): Promise<StoredRule> {
  const rule = (await holdReminders(tx, item)).find((each) => each.id === id);
  if (rule) return rule;
  throw new Refusal("not_found", "This item has no such reminder.", "这个事项没有这个提醒。");
}

export async function resetReminder(tx: Tx, user: Actor, item: StoredItem, id: string, remind: Remind): Promise<void> {
  requireOpen(item);
  const rule = await holdReminder(tx, item, id);
  const wished = wishOf(item, remind, hereOf(tx, user));
  if (wished) await arm(tx, user, item, rule, wished);
}

export async function dropReminder(tx: Tx, user: Actor, item: StoredItem, id: string): Promise<void> {
  await remove(tx, user, await holdReminder(tx, item, id));
}

/** Ended ones too, or moving the item would bring them back. */
export async function dropReminders(tx: Tx, user: Actor, item: StoredItem): Promise<void> {
  const rules = await holdReminders(tx, item);
  await withdrawOffers(tx, user, item, TEXTS[user.locale].reasons.moved);
  for (const rule of rules) await remove(tx, user, rule);
}
