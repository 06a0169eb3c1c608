import { say } from "@/lib/core/conversations/messages";
import { titled } from "@/lib/core/needs/needs";
import type { RunRef } from "@/lib/core/runs/run";
import type { Scope, Tx } from "@/lib/platform/ctx";
import type { Firing } from "@/lib/platform/db/generated/client";
import type { FileRef } from "@/lib/platform/files/types";
import type { Actor } from "@/lib/platform/operation";
import { oneLine } from "@/lib/platform/text";
import { endFiring } from "./ending";
import { GOOD, latestFirings } from "./firings";
import { keyOf, lockRule, nameOf, type StoredRule, saveRule, storedRule, subjectOf } from "./rule";
import { TEXTS } from "./texts";

type Checking = { rule: StoredRule; firing: Firing };

/** A rule stops its run before it is deleted, so a run's firing is always there. */
export async function firingOf(scope: Scope, run: RunRef): Promise<Checking> {
  const where = { id: run.subject, userId: run.userId };
  const { rule, ...firing } = await scope.db.firing.findFirstOrThrow({ where, include: { rule: true } });
  return { rule: storedRule(rule), firing };
}

export async function heldFiring(tx: Tx, run: RunRef): Promise<Checking> {
  const { rule, firing } = await firingOf(tx, run);
  return { rule: (await lockRule(tx, run.userId, rule.id)) ?? rule, firing };
}

/** Whether the last run that had anything to judge said these very words. */
async function isRepeat(scope: Scope, rule: StoredRule, { mode, wording }: Firing, message: string): Promise<boolean> {
  const [last] = await latestFirings(scope, rule, { mode, wording, outcome: { in: GOOD }, reason: null });
  return rule.kind === "check" && oneLine(last?.message ?? "") === oneLine(message);
}

export type Finding = {
  message?: string;
  files?: FileRef[];
  /** Why it is silent, where code decided that. */
  reason?: string;
  value?: number | null;
  memo?: string;
  wouldDo?: string[];
};

/** Ends a check that worked: says its finding, if it has a new one and acts, and keeps what its next run needs. */
export async function endCheck(
  tx: Tx,
  user: Actor,
  before: StoredRule,
  firing: Firing,
  finding: Finding,
): Promise<void> {
  const { files, value, memo, wouldDo } = finding;
  const repeat = finding.message ? await isRepeat(tx, before, firing, finding.message) : false;
  const message = (!repeat && finding.message) || null;
  const reason = repeat ? TEXTS[user.locale].reasons.repeat : (finding.reason ?? null);
  const acts = firing.mode === "act";
  if (message && acts) {
    const saying = {
      class: "result",
      text: titled(nameOf(before), message),
      files,
      subject: subjectOf(before),
    } as const;
    await say(tx, { id: before.conversationId, userId: user.id }, keyOf(firing), saying);
  }
  // What it learnt for other words, or while it could tell nobody, must not silence the next run.
  const current = firing.wording === before.wording && firing.mode === before.mode;
  const rule = current ? await saveRule(tx, before, { digest: firing.digest, memo: memo ?? before.memo }) : before;
  const outcome = message ? (acts ? "sent" : "would_send") : acts ? "silent" : "would_stay_silent";
  await endFiring(tx, user, rule, firing, { outcome, message, reason, value, wouldDo });
}
