import { modelsOf, requireAgent } from "@/lib/core/agents/agents";
import { narrower } from "@/lib/core/agents/level";
import { findUsable } from "@/lib/core/agents/loans";
import type { ModelSet } from "@/lib/core/agents/model-choice";
import { toMicros, toUsd } from "@/lib/core/runs/budgets";
import type { Fault } from "@/lib/core/runs/fault";
import { OUTPUTS } from "@/lib/core/runs/request";
import { folderOf, type RunKind } from "@/lib/core/runs/run";
import { maySignIn, noteLack } from "@/lib/features/browser/login/lack";
import { placeOf } from "@/lib/features/browser/login/site";
import type { Project } from "@/lib/features/projects/project";
import { modelsIn, projectOfWork } from "@/lib/features/projects/work";
import { insistOnReport, TASK_TIME_LIMIT_MS } from "@/lib/features/tasks/kind";
import type { Scope, Tx } from "@/lib/platform/ctx";
import type { Firing } from "@/lib/platform/db/generated/client";
import { lenient } from "@/lib/platform/files/lenient";
import { inside } from "@/lib/platform/files/paths";
import { dollars } from "@/lib/platform/money";
import type { Actor } from "@/lib/platform/operation";
import { escapeMarkdown } from "@/lib/platform/text";
import { type Ending, endFiring, endingFor } from "./ending";
import { endCheck, firingOf, heldFiring } from "./findings";
import { GOOD, latestFirings, saveFiring } from "./firings";
import { firingBudgets, runBudget } from "./money";
import { digestOf, obstaclesOf, readPages } from "./pages";
import { checkOpening, checkPrompt } from "./prompts";
import { CHECK, keyOf, nameOf, type StoredRule, subjectOf } from "./rule";
import { TEXTS } from "./texts";

const SLOTS = 2;
const REPORTS = 3;

/** The rule's own model while its provider is still there, else its project's or its agent's. */
export async function modelsFor(
  scope: Scope,
  userId: string,
  agentId: string,
  own: StoredRule["options"]["model"],
  project: Project | null = null,
): Promise<ModelSet | null> {
  const models = modelsIn(project, await modelsOf(scope, userId, await requireAgent(scope, userId, agentId)));
  if (!models || !own || !(await findUsable(scope, userId, own.providerId))) return models;
  return { ...models, main: own };
}

async function failureOf(tx: Tx, user: Actor, rule: StoredRule, firing: Firing, fault: Fault): Promise<Ending> {
  const t = TEXTS[user.locale].reasons;
  if (fault.code !== "budget") return endingFor(fault, user);
  const [{ limit = 0 } = {}] = await firingBudgets(tx, user.id, [firing]);
  // With less than its usual budget it ran into the month's, which is no fault of the rule's.
  if (limit < toMicros(await runBudget(tx, user.id, rule.kind, rule.options.runBudgetUsd)))
    return { outcome: "skipped", reason: t.monthSpent };
  return { outcome: "failed", reason: t.overBudget(escapeMarkdown(dollars(toUsd(limit)))) };
}

/** One firing of a check, or of a task rule that only observes, in a thread of its own. */
export const checkKind: RunKind = {
  name: CHECK,
  foreground: false,
  keepsFirstInput: true,

  async admit(_scope, _userId, runs) {
    const queued = runs.filter(({ state }) => state === "queued");
    return queued.slice(0, Math.max(SLOTS - (runs.length - queued.length), 0)).map(({ id }) => id);
  },

  async pin(tx, user, run) {
    const { rule, firing } = await firingOf(tx, run);
    const agent = await requireAgent(tx, user.id, rule.agentId);
    const project = await projectOfWork(tx, rule);
    const models = await modelsFor(tx, user.id, agent.id, rule.options.model, project);
    if (!models) return null;
    const observing = firing.mode === "observe";
    return {
      models,
      level: observing ? "read-only" : narrower(agent.level, "workspace"),
      unattended: observing ? "observing" : "acting",
      holder: subjectOf(rule),
      about: { title: nameOf(rule), ruleId: rule.id },
      folder: `rules/${rule.id}`,
      conversationId: rule.conversationId,
      project: project?.id,
      using: rule.using,
      budgets: [keyOf(firing)],
      timeLimitMs: rule.kind === "task" ? TASK_TIME_LIMIT_MS : rule.options.timeLimitMinutes * 60_000,
      system: checkPrompt(agent, rule.kind),
    };
  },

  async prepare({ ctx, user, run, signal, patient }) {
    const { rule: read } = await firingOf(ctx, run);
    const pages = await readPages({ ctx, user, run }, read.options.pages, signal);
    if (patient && pages.some(({ reading }) => !reading.ok && reading.offline)) return "unreachable";
    await lenient(ctx.files).remove(inside(folderOf(run), OUTPUTS));

    return async (tx) => {
      const { rule, firing: held } = await heldFiring(tx, run);
      const obstacles = obstaclesOf(pages, user.locale);
      const walled = pages.filter(({ reading }) => !reading.ok && reading.login && maySignIn(tx, run));
      const lacks = new Set<string>();
      for (const { url } of walled) lacks.add(await noteLack(tx, user, run, placeOf(url)));
      if (walled.length > 0 && walled.length === obstacles.length)
        return { outcome: "failed", fault: { code: "login", detail: [...lacks].join("\n\n") } };
      if (obstacles.length > 0)
        return { outcome: "failed", fault: { code: "reported", detail: obstacles.join("\n\n") } };
      const digest = digestOf(pages);
      // It works to the words that hold now, which may have changed while it waited for a slot.
      const firing = await saveFiring(tx, held, { digest, wording: read.wording });
      const { wording } = firing;
      if (digest !== null && digest === rule.digest) {
        const [last] = await latestFirings(tx, rule, { wording, outcome: { in: GOOD } });
        await endCheck(tx, user, rule, firing, { reason: TEXTS[user.locale].reasons.unchanged, value: last?.value });
        return { outcome: "done" };
      }
      const reports = await latestFirings(tx, rule, { wording, outcome: { in: ["sent", "would_send"] } }, REPORTS);
      const text = checkOpening({ user, rule: read, firing, now: tx.clock.now(), reports, pages });
      const untrusted = pages.length > 0 || reports.length > 0 || read.caller !== null;
      return { input: { text, files: read.options.files }, untrusted };
    };
  },

  idle: insistOnReport,

  exhausted: async () => ({ outcome: "failed", fault: { code: "budget" } }),

  async ended(tx, user, run, ending) {
    if (ending.outcome === "done") return;
    const { rule, firing } = await heldFiring(tx, run);
    const stopped = { outcome: "skipped", reason: TEXTS[user.locale].reasons.stopped } as const;
    const failure = ending.outcome === "failed" ? await failureOf(tx, user, rule, firing, ending.fault) : stopped;
    await endFiring(tx, user, rule, firing, failure);
  },
};
