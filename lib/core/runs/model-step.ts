import type { ModelFault, ModelReply, Usage } from "@/lib/adapters/models/types";
import { say } from "@/lib/core/conversations/messages";
import { later } from "@/lib/platform/clock";
import type { Tx } from "@/lib/platform/ctx";
import type { FileRef } from "@/lib/platform/files/types";
import { type Locale, type Words, words } from "@/lib/platform/i18n";
import { usableMs } from "@/lib/platform/jobs/lease";
import { escapeMarkdown } from "@/lib/platform/text";
import { mayCall, wakeBlocked } from "./clearance";
import { drafter } from "./draft";
import { type Fault, isProviderFault } from "./fault";
import { stopShort } from "./hold";
import { intake } from "./intake";
import { tellLenderOfFault } from "./lender-need";
import { chargedTo } from "./limits";
import { note, withoutNotes } from "./markup";
import { chargedUsage, endStep, expectedUsage, lastServed, meter, stepText } from "./meter";
import { DEFAULT_TIMEOUT_SECONDS, type ProvidedModel, sendToModel } from "./model";
import { append, commit, leave, type Next, newStep, type Piece, patience } from "./piece";
import type { Plan } from "./plan";
import { planCall } from "./plans";
import { copyAttachments, withhold } from "./request";
import { decideRetry, STALE_LIMIT, STALE_WARNING } from "./tally";
import { describeFault, faultReason, TEXTS } from "./texts";

/** A blocked run is woken when a call ends. This covers a call that ends just as it blocks. */
const RECHECK_MS = 5_000;
const PAID_RECONNECTS = 2;
const STALE_NOTE = "Your last steps gave nothing new. Try another way, or stop and say what is in the way.";

type Begun = { plan: Plan; step: { id: string; budgets: string[] }; expected: Usage };

function fail(tx: Tx, piece: Piece, fault: Fault): Promise<null> {
  return leave(tx, piece, { outcome: "failed", fault });
}

async function begin(tx: Tx, piece: Piece): Promise<Begun | { next: Next }> {
  const seen = piece.memory.entries.at(-1);
  // What is said meanwhile waits for the next run.
  if (!piece.memory.tally.compacting) await intake(tx, piece);
  const { run, tally, entries } = piece.memory;
  if ((await piece.kind.ready?.(tx, run, entries.at(-1) !== seen)) === false)
    return { next: await leave(tx, piece, "queue") };
  if (tally.stale >= STALE_LIMIT) return { next: await fail(tx, piece, { code: "no_progress" }) };
  const reply = piece.memory.entries.findLast(({ body }) => body.role === "assistant");
  const warning = `stale:${reply?.key}`;
  if (reply && tally.stale === STALE_WARNING && !piece.memory.entries.some(({ key }) => key === warning)) {
    await append(tx, piece, warning, { role: "user", text: note(STALE_NOTE) });
  }

  const plan = await planCall(tx, piece);
  const { main, fallback } = run.pins.models;
  const chosen = (tally.onFallback && fallback) || main;
  if (!plan) return { next: await fail(tx, piece, { code: "no_model", model: chosen.name }) };
  const allowed = await mayCall(tx, piece, plan.model);
  piece.memory.tally = { ...piece.memory.tally, unfunded: allowed === "spent" };
  if (allowed === "spent") return { next: await leave(tx, piece, await piece.kind.exhausted(tx, piece.user, run)) };
  if (typeof allowed === "object") return { next: await stopShort(tx, piece, allowed.short) };
  const { provider, spec } = plan.model;
  if (allowed === "busy") {
    piece.memory.blockedOn = provider.id;
    return { next: later(tx.clock, RECHECK_MS) };
  }

  const expected = expectedUsage(plan.model, plan.inputTokens);
  const place = newStep(tx, piece);
  const step = {
    id: `${run.id}-${place.seq}`,
    budgets: [...run.pins.budgets, ...chargedTo(run.userId, run.agentId, plan.model.loan)],
  };
  const estimate = meter(plan.model, expected, place.createdAt, piece.tokensPerDollar);
  const data = {
    ...place,
    ...step,
    ...estimate,
    kind: plan.kind,
    name: spec.name,
    providerId: provider.id,
    agentId: run.agentId,
    taskId: run.pins.about?.taskId,
    ruleId: run.pins.about?.ruleId,
    state: "started",
  };
  await tx.db.step.create({ data, select: { id: true } });
  return { plan, step, expected };
}

async function afterFault(tx: Tx, piece: Piece, { plan, step }: Begun, fault: ModelFault): Promise<Next> {
  const { run, tally } = piece.memory;
  const { provider, loan } = plan.model;
  const { fallback } = run.pins.models;
  if (loan && isProviderFault(fault)) await tellLenderOfFault(tx, piece.user, loan, fault.code);
  // A reply that broke off is paid for, so waiting many of those out would spend the run's budget.
  const patient = fault.unreachable && (!fault.billable || tally.unreachable < PAID_RECONNECTS) && patience(piece);
  if (patient) {
    piece.memory.tally = patient;
    return "go";
  }
  const waitable = fault.code === "passing" || fault.code === "aborted";
  const aside = plan.kind === "vision";
  if (plan.makeDo && !waitable && (aside || !isProviderFault(fault))) return plan.makeDo(tx, step.id);

  const now = tx.clock.now().getTime();
  const retry = decideRetry(tally, {
    fault,
    now,
    inputTokens: plan.inputTokens,
    hasFallback: !aside && fallback !== null,
  });
  const failure = {
    code: fault.code,
    detail: fault.detail,
    provider: { id: provider.id, name: provider.name, ...(loan && { borrowed: true }) },
  };
  piece.memory.tally = retry ?? { ...tally, failures: 0 };
  if (!retry && fault.code === "refused" && (await withhold(tx, piece))) return "go";
  if (!retry) return aside && plan.makeDo ? plan.makeDo(tx, step.id) : fail(tx, piece, failure);

  if (fallback && isProviderFault(fault) && run.pins.unattended !== "observing") {
    const { locale } = piece.user;
    const text = `${describeFault({ ...failure, detail: "" }, locale)} ${TEXTS[locale].fellBack(escapeMarkdown(fallback.name))}`;
    const key = `provider:${provider.id}:${fault.code}:${(await lastServed(tx, provider.id))?.id}`;
    await say(tx, { id: run.pins.conversationId, userId: run.userId }, key, { class: "need", text });
  }
  return "go";
}

/** The host's limit cut the call. A fresh piece tries once more; after that only another model can help. */
async function afterOverrun(tx: Tx, piece: Piece, { plan, step }: Begun, detail: string): Promise<Next> {
  const { run, tally } = piece.memory;
  const fits = piece.workedMs() + usableMs(tx.config.timeLimitMs) < run.pins.timeLimitMs;
  const again = fits && tally.failures === 0;
  if (!again && plan.makeDo) return plan.makeDo(tx, step.id);
  const retry = decideRetry(tally, {
    fault: { code: again ? "passing" : "refused" },
    now: tx.clock.now().getTime(),
    inputTokens: plan.inputTokens,
    hasFallback: run.pins.models.fallback !== null,
  });
  piece.memory.tally = retry ?? { ...tally, failures: 0 };
  return retry ? "go" : fail(tx, piece, { code: "time_limit", detail });
}

function tooSlow({ ctx, user }: Piece): string {
  const seconds = Math.floor(usableMs(ctx.config.timeLimitMs) / 1_000);
  return words(
    `The model did not finish within ${seconds} seconds, which is all that this host's time limit leaves for one call. Choose a faster model, or ask for less at once.`,
    `模型没能在 ${seconds} 秒内答完，而托管平台的时限只允许一次调用用这么久。请换一个更快的模型，或者一次少做一些。`,
  )[user.locale];
}

function faultCause({ code }: ModelFault, { provider, loan }: ProvidedModel): Words {
  const reason = (locale: Locale): string =>
    loan && isProviderFault({ code }) ? TEXTS[locale].lenderMustMend : faultReason(code, provider.name, locale);
  return words(reason("en"), reason("zh-CN"));
}

async function finish(
  tx: Tx,
  piece: Piece,
  begun: Begun,
  result: ModelReply | ModelFault,
  files: FileRef[],
): Promise<Next> {
  const { plan, step, expected } = begun;
  const metered = meter(plan.model, chargedUsage(result, expected), tx.clock.now(), piece.tokensPerDollar);
  const overrun = !result.ok && result.code === "aborted" && piece.lease.overdue.aborted ? tooSlow(piece) : null;
  const text = stepText(overrun ?? (result.ok ? withoutNotes(result.text) : result.detail));
  const cause = result.ok || overrun ? undefined : faultCause(result, plan.model);
  await endStep(tx, step, { ...metered, state: result.ok ? "ok" : "failed", result: text, cause });
  if (result.ok) piece.memory.tally = { ...piece.memory.tally, failures: 0, unreachable: 0 };
  let next: Next;
  if (result.ok) next = await plan.settle(tx, step.id, result, files);
  else next = await (overrun ? afterOverrun(tx, piece, begun, overrun) : afterFault(tx, piece, begun, result));
  await wakeBlocked(tx, piece.user.id, plan.model.provider);
  return next;
}

/** One model call: its intent commits first, so that its estimate counts while it is in flight. */
export async function modelStep(piece: Piece): Promise<Next> {
  const { ctx, memory } = piece;
  const begun = await commit(piece, (tx) => begin(tx, piece));
  if ("next" in begun) return begun.next;

  const { plan } = begun;
  const { name, temperature, maxOutputTokens, timeoutSeconds = DEFAULT_TIMEOUT_SECONDS } = plan.model.spec;
  await copyAttachments(piece);
  const request = {
    ...(await plan.request()),
    model: name,
    temperature,
    maxOutputTokens,
    effort: plan.kind === "model" ? plan.model.spec.effort : undefined,
    timeoutMs: timeoutSeconds * 1_000,
  };
  const draft = piece.kind.foreground && plan.kind === "model" ? drafter(ctx, memory.run) : null;
  const options = { signal: AbortSignal.any([piece.signal, piece.lease.overdue]), onText: draft?.onText };
  const { endpoint, loan } = plan.model;
  const got = await sendToModel(ctx, loan?.lender ?? piece.user, endpoint, request, options).finally(() =>
    draft?.end(),
  );
  // A provider's own words may name the lender's account or address.
  const result = loan && !got.ok ? { ...got, detail: "" } : got;
  const said = plan.kind === "model" && result.ok && result.calls.length === 0 ? result.text : "";
  const files = (said && (await piece.kind.filesOf?.(ctx, memory.run, said))) || [];
  return commit(piece, (tx) => finish(tx, piece, begun, result, files));
}
