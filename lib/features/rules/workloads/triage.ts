import { askAside, describeAside } from "@/lib/core/runs/aside";
import { addSpend } from "@/lib/core/runs/budgets";
import type { Ctx, Tx } from "@/lib/platform/ctx";
import { transact } from "@/lib/platform/db/transact";
import type { Lease } from "@/lib/platform/jobs/job";
import type { Actor } from "@/lib/platform/operation";
import { escapeMarkdown } from "@/lib/platform/text";
import { offerToAct } from "../ending";
import { saveFiring } from "../firings";
import { askOnce, triageAsk } from "./asks";
import { lockWorkload, type StoredWorkload } from "./listen";
import { triageModel, triageMonth } from "./money";
import { type Sorted, sortedIn, type Told, triageQuestion } from "./prompts";
import type { Waiting } from "./queue";
import { TEXTS } from "./texts";
import { triagedOf } from "./views";

/** A stop that comes during a call waits this long at most. */
const TIME_LIMIT_MS = 45_000;
const AGAIN_MS = 60_000;
const BUSY_MS = 5_000;

/** `failure` is Markdown. One that is `passing` is worth another call, and for one that is `busy` none was made. */
export type Answer = Sorted | { failure: string; passing?: boolean; busy?: boolean };

type Call = {
  stepId: string;
  /** Without one a person waits. */
  lease?: Lease;
  /** Has the answer and its cost in micro-dollars, in the commit that charges the triage's month. */
  keep?(tx: Tx, answer: Answer, charge: number): Promise<void>;
};

/** Asks the triage model about one event, once. */
export async function askTriage(
  ctx: Ctx,
  user: Actor,
  rule: StoredWorkload,
  told: Told,
  { stepId, lease, keep }: Call,
): Promise<Answer & { charge: number }> {
  const { reasons } = TEXTS[user.locale];
  let kept: Answer & { charge: number } = { failure: reasons.triageUnclear, charge: 0 };
  const settle = async (tx: Tx, answer: Answer): Promise<void> => {
    const step = await tx.db.step.findFirst({ where: { id: stepId, userId: user.id } });
    const { charge = 0, priced = true, inputTokens = 0, outputTokens = 0 } = step ?? {};
    kept = { ...answer, charge };
    if (!(await lockWorkload(tx, user.id, rule.id))) return;
    const spend = { spent: charge, unpriced: priced ? 0 : inputTokens + outputTokens };
    if (charge > 0) await addSpend(tx, user.id, { ...(await triageMonth(tx, rule)), ...spend });
    await keep?.(tx, answer, charge);
  };
  const fail = async (answer: Answer): Promise<typeof kept> => {
    await (lease ? lease.commit((tx) => settle(tx, answer)) : transact(ctx, "chat", (tx) => settle(tx, answer)));
    return kept;
  };

  const { agentId } = rule;
  const model = await triageModel(ctx, rule);
  if (!model) return fail({ failure: reasons.triageNoModel });
  const { spent, limit } = await triageMonth(ctx, rule);
  if (spent >= limit) return fail({ failure: reasons.triageSpent });

  const aside = { stepId, kind: "triage", agentId, model, foreground: !lease, lease, timeLimitMs: TIME_LIMIT_MS };
  const reply = await askAside(
    ctx,
    user,
    {
      ...aside,
      ruleId: rule.id,
      keep: (tx, { text }) => settle(tx, sortedIn(text) ?? { failure: reasons.triageUnclear }),
    },
    triageQuestion(rule, told, user.locale),
  );
  if (reply.ok) return kept;
  const why = reply.code === "unmade" ? reply.why : reply.code;
  const passing = why === "passing" || why === "aborted" || why === "spent";
  return fail({ failure: describeAside(reply, model, user.locale), passing, busy: why === "busy" });
}

async function record(tx: Tx, user: Actor, ruleId: string, id: string, answer: Answer, charge: number): Promise<void> {
  const rule = await lockWorkload(tx, user.id, ruleId);
  const firing = await tx.db.firing.findFirst({ where: { id, userId: user.id } });
  if (!rule || !firing) return;
  const before = triagedOf(firing);
  const now = tx.clock.now().getTime();
  const triage = { ...before, tries: before.tries + 1, charge: before.charge + charge };
  const save = (changes: Parameters<typeof saveFiring>[2]): Promise<unknown> =>
    // It may have been dropped during the call.
    saveFiring(tx, firing, firing.decision === "triage" ? changes : { triage });
  if ("verdict" in answer) {
    const sorted = { triage: { ...triage, ...answer } };
    if (answer.verdict === "process") return void (await save(sorted));
    const { mode, wording } = rule;
    const outcome = mode === "act" ? "silent" : "would_stay_silent";
    const reason = escapeMarkdown(TEXTS[user.locale].ignored(answer.reason));
    await save({ ...sorted, outcome, decision: "ignored", reason, mode, wording });
    return offerToAct(tx, user, rule);
  }
  if (answer.busy) return void (await save({ triage: { ...before, notBefore: now + BUSY_MS } }));
  // Calls come in pairs: a passing fault gets a second, and the person's retry starts a new pair.
  if (answer.passing && before.tries % 2 === 0)
    return void (await save({ triage: { ...triage, notBefore: now + AGAIN_MS } }));
  const failed = { outcome: "failed", decision: "triage_failed", reason: answer.failure };
  await save({ ...failed, triage: { ...triage, tries: triage.tries + (triage.tries % 2) } });
  if (firing.decision === "triage")
    await askOnce(tx, user, rule, triageAsk, `${id}:${triage.tries}`, { reason: answer.failure });
}

/** Triages one waiting event, and records what came of it. */
export async function triage(
  ctx: Ctx,
  user: Actor,
  rule: StoredWorkload,
  { firing, told }: Waiting,
  lease: Lease,
): Promise<void> {
  await askTriage(ctx, user, rule, told, {
    stepId: `triage:${firing.id}:${triagedOf(firing).tries}`,
    lease,
    keep: (tx, answer, charge) => record(tx, user, rule.id, firing.id, answer, charge),
  });
}
