import { actorOf } from "@/lib/core/accounts/users";
import { requireAgent } from "@/lib/core/agents/agents";
import { findUsable } from "@/lib/core/agents/loans";
import { askAside, describeAside, type Question } from "@/lib/core/runs/aside";
import { providedBy } from "@/lib/core/runs/model";
import { permissionsNow } from "@/lib/core/runs/permissions";
import { type Hook, type RunRef, StoredPins } from "@/lib/core/runs/run";
import { personInputs } from "@/lib/core/runs/transcript";
import { decideVerdict } from "@/lib/core/runs/verdict";
import { holdProject } from "@/lib/features/projects/project";
import { CHAT } from "@/lib/features/tasks/chat-tools";
import type { Ctx, Scope, Tx } from "@/lib/platform/ctx";
import type { Run } from "@/lib/platform/db/generated/client";
import { attempt } from "@/lib/platform/db/transact";
import { isRefusal } from "@/lib/platform/errors";
import { words } from "@/lib/platform/i18n";
import type { Job, Lease } from "@/lib/platform/jobs/job";
import { wake } from "@/lib/platform/jobs/wake";
import type { Actor } from "@/lib/platform/operation";
import { holdPlace, remember } from "../changes";
import { choose } from "../choose";
import { knowledgeOf } from "../context";
import { rivalOf } from "../likeness";
import { labelOf, peersIn } from "../memory";
import { asksToForget, type Said } from "../said";
import { SAVE_TOOL } from "../tools";
import { type Dropped, type Proposal, proposalsIn, scoreIn, typedIn, weigh } from "./decide";
import { ENDINGS, type Ending, extracted, record } from "./log";
import { extracting, judging } from "./prompts";
import { memorySettings } from "./settings";

/** For both calls together. */
const TIME_LIMIT_MS = 30_000;

type Work = { ctx: Ctx; lease: Lease; user: Actor; run: Run; said: Said[] };

const projectOf = (run: Run): string | undefined => StoredPins.parse(run.pins).project;

/** Why this turn's words must not be read, or null. It writes with no more right than the chat's own tool. */
async function objectionTo({ ctx, user, run, said }: Work): Promise<Ending | null> {
  if (said.some(({ text }) => asksToForget(text))) return ENDINGS.forgetting;
  if ((await requireAgent(ctx, user.id, run.agentId)).backgroundPaused) return ENDINGS.paused;
  const now = await permissionsNow(ctx, { ...run, pins: StoredPins.parse(run.pins) });
  const { ruling } = decideVerdict({ ...now, owner: user.owner, exposed: false }, { tool: SAVE_TOOL, effect: "write" });
  return ruling === "allow" ? null : ENDINGS.notAllowed;
}

/** The judge, then the extraction. Neither sees anything of the turn but the person's words. */
async function propose({ ctx, lease, user, run, said }: Work): Promise<Proposal[] | Ending> {
  const began = ctx.clock.now().getTime();
  const { threshold, model: own } = await memorySettings.read(ctx, user.id);
  // Without a model of its own it uses the turn's, so that the words go to no provider that they were kept from.
  const choice = own && (await findUsable(ctx, user.id, own.providerId)) ? own : StoredPins.parse(run.pins).models.main;
  const provider = await findUsable(ctx, user.id, choice.providerId);
  if (!provider) return ENDINGS.noModel;
  const model = providedBy(ctx, provider, choice);
  const left = (): number => began + TIME_LIMIT_MS - ctx.clock.now().getTime();

  async function ask(kind: string, question: Question): Promise<string | Ending> {
    if (left() <= 0) return ENDINGS.tooSlow;
    const aside = { stepId: `${kind}:${run.id}`, kind, agentId: run.agentId, model, foreground: false, lease };
    const reply = await askAside(ctx, user, { ...aside, timeLimitMs: left() }, question);
    if (left() <= 0) return ENDINGS.tooSlow;
    if (reply.ok) return reply.text;
    return {
      outcome: "failed",
      reason: words(describeAside(reply, model, "en"), describeAside(reply, model, "zh-CN")),
    };
  }

  // After a crash in the second call, that is the step to settle.
  if ((await ctx.db.step.count({ where: { id: `extraction:${run.id}` } })) === 0) {
    const verdict = await ask("judging", judging(said));
    if (typeof verdict !== "string") return verdict;
    const score = scoreIn(verdict);
    if (score === null) return ENDINGS.unreadable;
    if (score < threshold) return ENDINGS.below(score, threshold);
  }
  const known = choose(
    (await knowledgeOf(ctx, user, run, projectOf(run))).lines,
    new Set(),
    said.map(({ text }) => text).join("\n"),
  );
  const facts = await ask(
    "extraction",
    extracting(
      said,
      known.map(({ line }) => line),
    ),
  );
  return typeof facts === "string" ? (proposalsIn(facts) ?? ENDINGS.unreadable) : facts;
}

/** Weighs them against what is stored now, so that something forgotten during the calls stays forgotten. */
async function keep(tx: Tx, { run, said }: Work, proposals: Proposal[]): Promise<Ending> {
  const place = { userId: run.userId, agentId: run.agentId, projectId: projectOf(run) };
  if (place.projectId) await holdProject(tx, run.userId, place.projectId);
  const { known, traces } = await holdPlace(tx, place);
  if (!(await memorySettings.read(tx, run.userId)).automatic) return ENDINGS.switchedOff;
  const kept: typeof known = [];
  const dropped: Dropped[] = [];
  for (const proposal of proposals) {
    const wording = weigh(proposal, said, { known: [...known, ...kept], traces });
    if (typeof wording === "string") dropped.push(wording);
    else {
      const peers = peersIn(place, known);
      const named = peers.find((memory) => labelOf(memory) === proposal.conflicts);
      kept.push(await remember(tx, place, wording, named ?? rivalOf(wording.text, peers)));
    }
  }
  return extracted(kept.map(labelOf), dropped);
}

/** Its subject is a chat's run that has ended well. */
export const gleanJob: Job = {
  name: "glean",
  priority: "background",

  async run(ctx, id, lease) {
    const run = await ctx.db.run.findUnique({ where: { id } });
    if (!run || (await ctx.db.gleaning.count({ where: { runId: id } })) > 0) return null;
    const user = await actorOf(ctx, run.userId);
    if (user.disabled || !(await memorySettings.read(ctx, user.id)).automatic) return null;
    const work = { ctx, lease, user, run, said: typedIn(await personInputs(ctx, id)) };
    const found = (await objectionTo(work)) ?? (await propose(work));
    await lease.commit(async (tx) => {
      // Its agent may have been deleted meanwhile.
      if ((await tx.db.run.count({ where: { id } })) === 0) return;
      const ending = Array.isArray(found) ? await attempt(tx, () => keep(tx, work, found)) : found;
      await record(tx, run, isRefusal(ending) ? { outcome: "failed", reason: ending.words } : ending);
    });
    return null;
  },

  async giveUp(tx, id) {
    const run = await tx.db.run.findUnique({ where: { id } });
    if (run) await record(tx, run, ENDINGS.crashed);
  },
};

/** Only a person's own, private chat is learnt from. A group and a side chat are not. */
async function isLearntFrom(scope: Scope, run: RunRef): Promise<boolean> {
  if (run.kind !== CHAT || !(await memorySettings.read(scope, run.userId)).automatic) return false;
  const own = await scope.db.conversation.count({ where: { id: run.subject, group: false, sideOfId: null } });
  return own > 0 && typedIn(await personInputs(scope, run.id)).length > 0;
}

export const gleanHook: Hook = {
  async ended(tx, run, { outcome }) {
    if (outcome === "done" && (await isLearntFrom(tx, run))) await wake(tx, gleanJob, run.id);
  },
};
