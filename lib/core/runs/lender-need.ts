import { z } from "zod";
import { everyone, findUsable, type Loan } from "@/lib/core/agents/loans";
import { providerOf } from "@/lib/core/agents/providers";
import { webConversation } from "@/lib/core/conversations/conversations";
import type { NeedKind } from "@/lib/core/needs/kind";
import { ask, openNeeds, withdraw } from "@/lib/core/needs/needs";
import type { Tx } from "@/lib/platform/ctx";
import { dollars } from "@/lib/platform/money";
import type { Actor } from "@/lib/platform/operation";
import { escapeMarkdown } from "@/lib/platform/text";
import { toUsd } from "./budgets";
import { Fault } from "./fault";
import { LIMIT_TEXTS } from "./limit-texts";
import { limitNamed, periodOf, shareOf } from "./limits";
import { lastServed } from "./meter";
import { describeFault } from "./texts";

const Hindrance = z.object({
  providerId: z.string(),
  provider: z.string(),
  member: z.string(),
  cap: z.number(),
  /** The member's background work waits, or their chat has stopped too, for the cap or for the balance; or a fault. */
  why: z.union([z.enum(["capLow", "capReached", "fundsLow", "fundsGone"]), z.object({ code: Fault.shape.code })]),
});
type Hindrance = z.infer<typeof Hindrance>;

/** Tells the owner what keeps a member from a shared provider, since only the owner can change it. */
export const lenderNeed: NeedKind<Hindrance> = {
  name: "share",
  failure: true,
  payload: Hindrance,
  show({ providerId: id, provider: name, member, cap, why }, locale) {
    const { lender: t, need } = LIMIT_TEXTS[locale];
    const [who, what] = [escapeMarkdown(member), escapeMarkdown(name)];
    const text =
      typeof why === "string"
        ? t[why](who, what, escapeMarkdown(dollars(toUsd(cap))))
        : t.fault(who, describeFault({ ...why, provider: { id, name } }, locale));
    const link = { label: t.link, path: `/settings/models/${encodeURIComponent(id)}#share` };
    return { title: t.title, text, options: [need.dismiss], acceptsText: false, link };
  },
  settle: async () => {},
};

/** Where they last wrote in private. */
async function conversationOf(tx: Tx, userId: string): Promise<string> {
  const last = await tx.db.conversation.findFirst({
    where: { userId, group: false, closed: false, sideOfId: null, lastInboundAt: { not: null } },
    orderBy: { lastInboundAt: "desc" },
  });
  if (last) return last.id;
  const agent = await tx.db.agent.findFirstOrThrow({ where: { userId }, orderBy: { createdAt: "asc" } });
  return (await webConversation(tx, userId, agent.id)).id;
}

type Occasion = { subject: string; key: string; why: Hindrance["why"]; expiresAt?: Date };

/** Once for each occasion, in place of what was told before of the same subject. */
async function tellLender(tx: Tx, member: Actor, loan: Loan, { subject, why, ...occasion }: Occasion): Promise<void> {
  const { lender, providerId, cap } = loan;
  const key = `${lenderNeed.name}:${subject}:${occasion.key}`;
  if ((await tx.db.need.count({ where: { userId: lender.id, key } })) > 0) return;
  await withdraw(tx, lender.id, { subject, kind: lenderNeed.name }, LIMIT_TEXTS[lender.locale].need.changed);
  const { name: provider } = await tx.db.provider.findUniqueOrThrow({ where: { id: providerId } });
  await ask(tx, lender, lenderNeed, key, {
    subject,
    conversationId: await conversationOf(tx, lender.id),
    payload: { providerId, provider, member: member.name, cap, why },
    push: { subject },
    expiresAt: occasion.expiresAt,
  });
}

/** Nothing, unless the subject is a share or a borrowed balance. `usedUp`: chat has stopped too. */
export async function tellLenderOfLimit(tx: Tx, member: Actor, subject: string, usedUp: boolean): Promise<void> {
  const { kind, id = "" } = limitNamed(subject) ?? {};
  const row = kind === "share" || kind === "lent" ? await findUsable(tx, member.id, id) : undefined;
  if (!row?.loan) return;
  if (kind === "lent") {
    const key = `${providerOf(row).balance?.funds?.fullAt.getTime()}:${usedUp}`;
    return tellLender(tx, member, row.loan, { subject, key, why: usedUp ? "fundsGone" : "fundsLow" });
  }
  const { name, until } = periodOf(subject, tx.clock.now(), row.loan.lender.timezone);
  const key = `${name}:${row.loan.cap}`;
  // That chat has stopped says all that a waiting task would add.
  const worse = { userId: row.userId, key: `${lenderNeed.name}:${subject}:${key}:true` };
  if (!usedUp && (await tx.db.need.count({ where: worse })) > 0) return;
  const why = usedUp ? "capReached" : "capLow";
  await tellLender(tx, member, row.loan, { subject, key: `${key}:${usedUp}`, why, expiresAt: until });
}

async function stillHinders(tx: Tx, lender: Actor, subject: string, { providerId }: Hindrance): Promise<boolean> {
  const row = await findUsable(tx, lender.id, providerId);
  if (!row || row.shareCap === null) return false;
  const { kind } = limitNamed(subject) ?? {};
  if (kind === "lent") return providerOf(row).balance?.funds?.low === true;
  return kind !== "share" || (await everyone(tx)).some((userId) => shareOf(userId, providerId) === subject);
}

/** Withdraws what the owner was told, once the balance is topped up, the provider is taken back or the member is gone. */
export async function withdrawPastHindrances(tx: Tx, lender: Actor): Promise<void> {
  for (const { id, subject, payload } of await openNeeds(tx, lender.id, { kind: lenderNeed.name })) {
    if (!(await stillHinders(tx, lender, subject, Hindrance.parse(payload))))
      await withdraw(tx, lender.id, { id }, LIMIT_TEXTS[lender.locale].need.idle);
  }
}

/** It is news again only once the provider has served a call in between. */
export async function tellLenderOfFault(tx: Tx, member: Actor, loan: Loan, code: Fault["code"]): Promise<void> {
  const key = `${code}:${(await lastServed(tx, loan.providerId))?.id}`;
  await tellLender(tx, member, loan, { subject: `provider:${loan.providerId}`, key, why: { code } });
}
