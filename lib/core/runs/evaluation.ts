// What `errand eval` needs of the server that holds a provider's key: which model is meant, and metered calls to it.
import { z } from "zod";
import { priceUsd } from "@/lib/adapters/models/prices";
import { estimateTokens } from "@/lib/adapters/models/tokens";
import type { ModelFault, ModelReply, ModelRequest } from "@/lib/adapters/models/types";
import { settingsOf } from "@/lib/core/accounts/settings";
import { modelsOf, requireAgent } from "@/lib/core/agents/agents";
import { providerOf } from "@/lib/core/agents/providers";
import type { Ctx, Tx } from "@/lib/platform/ctx";
import { transact } from "@/lib/platform/db/transact";
import { Refusal } from "@/lib/platform/errors";
import { newId } from "@/lib/platform/ids";
import { usableMs } from "@/lib/platform/jobs/lease";
import { type Actor, type Procedure, procedure } from "@/lib/platform/operation";
import { drawOnBalance } from "./balance";
import { toUsd } from "./budgets";
import { aboutLimit, LIMIT_TEXTS } from "./limit-texts";
import { allowanceOf, drawOnLimits } from "./limits";
import { chargedUsage, endStep, expectedUsage, type Metered, meter } from "./meter";
import { DEFAULT_TIMEOUT_SECONDS, type ProvidedModel, providedBy, sendToModel } from "./model";

const Name = z.string().trim().min(1).max(200);

/** The agent's model, unless a provider (by name or id) or a model's name says otherwise. */
export type Which = { agentId: string; provider?: string; model?: string };
const Which = z.object({ agentId: Name.default("assistant"), provider: Name.optional(), model: Name.optional() });

export type Prompt = Pick<ModelRequest, "system" | "turns" | "tools">;

export const Call = z.object({
  id: z.string(),
  name: z.string(),
  arguments: z.string(),
  broken: z.string().optional(),
});
export const Opaque = z.object({ origin: z.string(), data: z.unknown() });

const Prompt = z.object({
  system: z.string(),
  turns: z
    .array(
      z.discriminatedUnion("role", [
        z.object({ role: z.literal("user"), text: z.string() }),
        z.object({ role: z.literal("assistant"), text: z.string(), calls: z.array(Call), opaque: Opaque.optional() }),
        z.object({ role: z.literal("tool"), callId: z.string(), text: z.string() }),
      ]),
    )
    .min(1)
    .max(1_000),
  tools: z
    .array(z.object({ name: Name, description: z.string(), parameters: z.record(z.string(), z.unknown()) }))
    .max(256),
}) satisfies z.ZodType<Prompt>;

export type Evaluated = {
  providerId: string;
  provider: string;
  name: string;
  /** Calls that the provider takes at once. */
  concurrency: number;
  contextTokens: number;
  /** Dollars per million tokens. Null when nobody knows. */
  price: { input: number; output: number } | null;
};

/** `costUsd` is null when the model has no known price, or the reply was lost. */
export type Answered = { reply: ModelReply | ModelFault; costUsd: number | null };

async function chosen(ctx: Ctx, user: Actor, which: Which): Promise<ProvidedModel> {
  if (!user.owner) throw new Refusal("forbidden", "Only the owner can evaluate a model.", "只有所有者可以评测模型。");
  const usual = (await modelsOf(ctx, user.id, await requireAgent(ctx, user.id, which.agentId)))?.main;
  const rows = await ctx.db.provider.findMany({ where: { userId: user.id }, orderBy: { createdAt: "asc" } });
  const wanted = which.provider ?? usual?.providerId;
  const named = rows.filter(({ id, name }) => id === wanted || name.toLowerCase() === wanted?.toLowerCase());
  const [row] = named;
  if (!row || named.length > 1) {
    const all = rows.map(({ id, name }) => `${name} (${id})`).join(", ");
    throw rows.length === 0
      ? new Refusal("not_found", "There is no model yet. Add one in Settings.", "还没有模型，请先在设置里添加。")
      : new Refusal("invalid_input", `provider: name one of ${all}.`, `请从这些模型服务里选一个：${all}。`);
  }
  const own = usual?.providerId === row.id ? usual : { providerId: row.id, name: providerOf(row).model.name };
  return providedBy(
    ctx,
    row,
    which.model && which.model !== own.name ? { providerId: row.id, name: which.model } : own,
  );
}

export const getEvaluated: Procedure<Which, Evaluated> = procedure(Which, async (ctx, user, which) => {
  const { provider, endpoint, spec, contextTokens } = await chosen(ctx, user, which);
  // Of a thousand tokens, since a list may charge more for a long request.
  const [input = null, output = null] = [1_000, 0].map((inputTokens) => {
    const usage = { inputTokens, cachedTokens: 0, outputTokens: 1_000 - inputTokens };
    return priceUsd(endpoint, spec.name, usage, ctx.clock.now(), spec.price);
  });
  const price = input === null || output === null ? null : { input: input * 1_000, output: output * 1_000 };
  const { id: providerId, concurrency } = provider;
  return { providerId, provider: provider.name, name: spec.name, concurrency, contextTokens, price };
});

const LOST = "The reply to this request was lost.";

type Step = Metered & { id: string; budgets: string[] };

/** Null if the call may start. A step that is there already may have been paid for, so its call is not made again. */
async function begin(tx: Tx, user: Actor, agentId: string, model: ProvidedModel, step: Step): Promise<string | null> {
  const earlier = await tx.db.step.findUnique({ where: { id: step.id } });
  if (earlier) {
    if (earlier.state === "started")
      await endStep(tx, earlier, { ...earlier, state: "unknown", result: undefined, cause: undefined });
    return LOST;
  }
  const funds = await drawOnBalance(tx, model, { foreground: false, hasFallback: false });
  const cleared = funds === "go" ? await drawOnLimits(tx, user, agentId, false) : funds;
  if (cleared === "busy") return LIMIT_TEXTS[user.locale].spokenFor;
  if (cleared !== "go") {
    const [en, zh] = [aboutLimit(cleared.short, "skipped", "en"), aboutLimit(cleared.short, "skipped", "zh-CN")];
    throw new Refusal("rate_limited", en ?? "", zh ?? "");
  }
  const place = { userId: user.id, seq: 0, kind: "eval", name: model.spec.name, createdAt: tx.clock.now() };
  await tx.db.step.create({ data: { ...step, ...place, agentId, state: "started" } });
  return null;
}

/** One model call, which runs no tool. It draws on the agent's allowance and the daily limit as background work does. */
export const callEvaluated: Procedure<Which & Prompt, Answered> = procedure(
  Which.extend(Prompt.shape),
  async (ctx, user, { system, turns, tools, ...which }, key = newId()) => {
    const model = await chosen(ctx, user, which);
    const { name, temperature, maxOutputTokens, timeoutSeconds = DEFAULT_TIMEOUT_SECONDS } = model.spec;
    const request = { system, turns, tools, model: name, temperature, maxOutputTokens };
    const { tokensPerDollar } = await settingsOf(ctx, user.id);
    const expected = expectedUsage(model, estimateTokens(JSON.stringify(request)));
    const step = {
      id: `eval:${user.id}:${key}`,
      budgets: [allowanceOf(user.id, which.agentId)],
      ...meter(model, expected, ctx.clock.now(), tokensPerDollar),
    };
    const detail = await transact(ctx, "background", (tx) => begin(tx, user, which.agentId, model, step));
    if (detail) {
      const reply = { ok: false, code: "passing", detail, billable: false, usage: null } as const;
      return { reply, costUsd: detail === LOST ? null : 0 };
    }

    const overdue = new AbortController();
    const cancel = ctx.clock.after(usableMs(ctx.config.timeLimitMs), () => overdue.abort());
    const timed = { ...request, timeoutMs: timeoutSeconds * 1_000 };
    const reply = await sendToModel(ctx, user, model.endpoint, timed, { signal: overdue.signal }).finally(cancel);
    const metered = meter(model, chargedUsage(reply, expected), ctx.clock.now(), tokensPerDollar);
    await transact(ctx, "background", async (tx) => {
      // Named only now: a step that a crash left in flight would hold one of its provider's slots for good.
      const open = { id: step.id, state: "started" };
      const { count } = await tx.db.step.updateMany({ where: open, data: { providerId: model.provider.id } });
      if (count > 0) await endStep(tx, step, { ...metered, state: reply.ok ? "ok" : "failed" });
    });
    return { reply, costUsd: metered.priced ? toUsd(metered.charge) : null };
  },
);
