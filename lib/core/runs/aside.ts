import { estimateTokens } from "@/lib/adapters/models/tokens";
import type { CallOptions, ModelFault, ModelReply, ModelRequest, Usage } from "@/lib/adapters/models/types";
import { fetchFor } from "@/lib/core/accounts/network";
import { settingsOf } from "@/lib/core/accounts/settings";
import { lockUsable } from "@/lib/core/agents/loans";
import { later } from "@/lib/platform/clock";
import type { Ctx, Tx } from "@/lib/platform/ctx";
import { transact } from "@/lib/platform/db/transact";
import type { Locale } from "@/lib/platform/i18n";
import type { Lease } from "@/lib/platform/jobs/job";
import type { Actor } from "@/lib/platform/operation";
import { drawOnBalance } from "./balance";
import { tellLenderOfFault, tellLenderOfLimit } from "./lender-need";
import { aboutLimit, LIMIT_TEXTS } from "./limit-texts";
import { type Clearance, chargedTo, drawOnLimits, FORGOTTEN_MS } from "./limits";
import { endStep, expectedUsage, type Metered, meter } from "./meter";
import { type ProvidedModel, sendToModel } from "./model";
import { describeFault, TEXTS } from "./texts";

/*
 * An aside is one paid call that belongs to no run, such as a transcription. It is a step like any other: it draws on
 * the person's limits, and its intent commits first. The step keeps no words, since it outlives what they were about.
 */

const FREE: Metered = { inputTokens: 0, outputTokens: 0, charge: 0, priced: true };

type Answered = { ok: true; usage: Usage | null };

export type Aside<Answer> = {
  /** Names its cause, so that it is paid for once. Only a call that surely cost nothing is made again. */
  stepId: string;
  /** The step's kind. */
  kind: string;
  /** Whose allowance it draws on. */
  agentId: string;
  /** The rule that it is made for. */
  ruleId?: string;
  model: ProvidedModel;
  /** A person waits for it, so it may use the part of each limit that is kept for chat. */
  foreground: boolean;
  /** Of the job that makes the call. Without one, as in a request, each commit is a transaction of its own. */
  lease?: Lease;
  signal?: AbortSignal;
  /** The whole call is cut after this long. */
  timeLimitMs: number;
  /** Stores the answer, in the commit that ends the step. */
  keep?(tx: Tx, answer: Answer): Promise<void>;
};

/** No call was made: an earlier one with this step's id may have been paid for, or a limit is in the way. */
export type Unmade = { ok: false; code: "unmade"; why: "spent" | Exclude<Clearance, "go"> };

type Paid<Answer> = Aside<Answer> & {
  call(options: Pick<CallOptions, "fetch" | "clock" | "signal">): Promise<Answer | ModelFault>;
  /** What is charged if the provider reports nothing. */
  expected: Usage;
  /** In place of `meter`, where the price list does not fit such a call. */
  price?(usage: Usage, tokensPerDollar: number): Metered;
};

/** One that a crash left in flight costs its estimate. */
async function endCutOff(tx: Tx, userId: string, { stepId, kind }: Aside<never>): Promise<void> {
  const forgotten = { kind, runId: null, createdAt: { lt: later(tx.clock, -FORGOTTEN_MS) } };
  for (const step of await tx.db.step.findMany({
    where: { userId, state: "started", OR: [{ id: stepId }, forgotten] },
  })) {
    const mine = await tx.db.step.updateMany({ where: { id: step.id, state: "started" }, data: { state: "unknown" } });
    if (mine.count > 0) await endStep(tx, step, { ...step, state: "unknown", result: undefined, cause: undefined });
  }
}

async function begin(tx: Tx, user: Actor, aside: Aside<never>, estimate: Metered): Promise<Clearance | "spent"> {
  const { stepId: id, kind, agentId, model, foreground } = aside;
  if (model.loan) await lockUsable(tx, user.id, model.loan.providerId);
  await endCutOff(tx, user.id, aside);
  const earlier = await tx.db.step.findUnique({ where: { id } });
  if (earlier && earlier.state !== "failed") return "spent";
  // A person who waits is told by the provider's own refusal.
  const funds = foreground ? "go" : await drawOnBalance(tx, model, { foreground, hasFallback: false });
  const cleared = funds === "go" ? await drawOnLimits(tx, user, agentId, foreground, model.loan) : funds;
  if (typeof cleared === "object") await tellLenderOfLimit(tx, user, cleared.short, foreground);
  if (cleared !== "go") return cleared;
  const budgets = chargedTo(user.id, agentId, model.loan);
  const times = { endedAt: null, createdAt: tx.clock.now() };
  const madeFor = { agentId: agentId || null, ruleId: aside.ruleId };
  const update = { name: model.spec.name, state: "started", budgets, ...madeFor, ...estimate, ...times };
  await tx.db.step.upsert({ where: { id }, create: { ...update, id, userId: user.id, seq: 0, kind }, update });
  return "go";
}

async function within<T>(ctx: Ctx, aside: Aside<never>, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const timeUp = new AbortController();
  const cancel = ctx.clock.after(aside.timeLimitMs, () => timeUp.abort());
  const signals = [timeUp.signal, aside.signal, aside.lease?.signal, aside.lease?.overdue];
  return work(AbortSignal.any(signals.filter((signal) => signal !== undefined))).finally(cancel);
}

/** Makes any paid call as an aside. It is tried once. */
export async function callAside<Answer extends Answered>(
  ctx: Ctx,
  user: Actor,
  aside: Paid<Answer>,
): Promise<Answer | ModelFault | Unmade> {
  const { stepId: id, agentId, model, lease, expected } = aside;
  const { loan } = model;
  const { tokensPerDollar } = loan ?? (await settingsOf(ctx, user.id));
  const price = (usage: Usage): Metered =>
    aside.price?.(usage, tokensPerDollar) ?? meter(model, usage, ctx.clock.now(), tokensPerDollar);
  const commit = <T>(body: (tx: Tx) => Promise<T>): Promise<T> =>
    lease ? lease.commit(body) : transact(ctx, aside.foreground ? "chat" : "background", body);
  const fetch = await fetchFor(ctx, loan?.lender ?? user);
  const why = await commit((tx) => begin(tx, user, aside, price(expected)));
  if (why !== "go") return { ok: false, code: "unmade", why };

  const got = await within(ctx, aside, (signal) => aside.call({ fetch, clock: ctx.clock, signal }));
  // A provider's own words may name the lender's account or address.
  const result = loan && !got.ok ? { ...got, detail: "" } : got;
  await commit(async (tx) => {
    const step = { id, budgets: chargedTo(user.id, agentId, loan) };
    const free = !result.ok && !result.billable && !result.usage;
    const metered = free ? FREE : price(result.usage ?? expected);
    if (result.ok) {
      await endStep(tx, step, { ...metered, state: "ok" });
      return aside.keep?.(tx, result);
    }
    // Any other refusal may mean only that the provider does not take such calls.
    if (loan && (result.code === "bad_key" || result.code === "no_balance"))
      await tellLenderOfFault(tx, user, loan, result.code);
    await endStep(tx, step, { ...metered, state: result.billable ? "unknown" : "failed", result: result.detail });
  });
  return result;
}

export type Question = Pick<ModelRequest, "system" | "turns"> &
  Partial<Pick<ModelRequest, "tools" | "maxOutputTokens">>;

/** Asks a chat model one thing. */
export function askAside(
  ctx: Ctx,
  user: Actor,
  aside: Aside<ModelReply>,
  question: Question,
): Promise<ModelReply | ModelFault | Unmade> {
  const { endpoint, spec, loan } = aside.model;
  const { name: model, temperature, maxOutputTokens } = spec;
  const request = { tools: [], model, temperature, maxOutputTokens, timeoutMs: aside.timeLimitMs, ...question };
  return callAside(ctx, user, {
    ...aside,
    expected: expectedUsage(aside.model, estimateTokens(JSON.stringify(question))),
    call: ({ signal }) => sendToModel(ctx, loan?.lender ?? user, endpoint, request, { signal }),
  });
}

/** Why an aside gave nothing, as Markdown for the person. */
export function describeAside(failure: ModelFault | Unmade, { provider }: ProvidedModel, locale: Locale): string {
  if (failure.code === "aborted") return TEXTS[locale].cutOff;
  if (failure.code !== "unmade") return describeFault({ code: failure.code, provider }, locale);
  const { why } = failure;
  if (why === "spent") return TEXTS[locale].cutOff;
  return why === "busy" ? LIMIT_TEXTS[locale].spokenFor : (aboutLimit(why.short, "usedUp", locale) ?? "");
}
