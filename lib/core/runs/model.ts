import { callModel } from "@/lib/adapters/models/call";
import { knownContextTokens } from "@/lib/adapters/models/prices";
import type { CallOptions, Endpoint, ModelFault, ModelReply, ModelRequest } from "@/lib/adapters/models/types";
import { fetchFor } from "@/lib/core/accounts/network";
import { type Loan, lockUsable, type UsableRow } from "@/lib/core/agents/loans";
import type { ModelChoice, ModelSpec } from "@/lib/core/agents/model-choice";
import { endpointOf, type Provider, providerOf } from "@/lib/core/agents/providers";
import type { Ctx, Scope, Tx } from "@/lib/platform/ctx";
import type { Actor } from "@/lib/platform/operation";
import { type Span, traced } from "@/lib/platform/trace";

export type Model = { endpoint: Endpoint; spec: ModelSpec; loan?: Loan };
export type ProvidedModel = Model & { provider: Provider; contextTokens: number };

export const DEFAULT_TIMEOUT_SECONDS = 180;
/** For a model that nobody knows. If it is too much, the provider's first refusal corrects it. */
const ASSUMED_CONTEXT_TOKENS = 64_000;
/** Ollama never refuses: it cuts the prompt to this size unless its server was told otherwise. */
const OLLAMA_CONTEXT_TOKENS = 4_096;

/** Reads a choice's provider as it is now, and locks it so that its calls are counted one at a time. */
export async function lockModel(tx: Tx, userId: string, choice: ModelChoice): Promise<ProvidedModel | null> {
  const row = await lockUsable(tx, userId, choice.providerId);
  return row ? providedBy(tx, row, choice) : null;
}

export function providedBy(scope: Scope, row: UsableRow, { providerId: _id, ...chosen }: ModelChoice): ProvidedModel {
  const provider = providerOf(row);
  const endpoint = endpointOf(scope, row);
  const { loan } = row;
  const own = provider.model.name === chosen.name ? { ...provider.model, ...chosen } : chosen;
  // A member's own price, or a short time limit, would make a call count for less than it costs.
  const { temperature = provider.model.temperature, effort = provider.model.effort } = own;
  const spec = loan ? { ...provider.model, temperature, effort } : own;
  const usual = endpoint.preset === "ollama" ? OLLAMA_CONTEXT_TOKENS : knownContextTokens(endpoint, spec.name);
  return { provider, endpoint, spec, loan, contextTokens: spec.contextTokens ?? usual ?? ASSUMED_CONTEXT_TOKENS };
}

function spanOf({ model }: ModelRequest): Span<ModelReply | ModelFault> {
  return {
    name: `chat ${model}`,
    facts: { "gen_ai.operation.name": "chat", "gen_ai.request.model": model },
    after: (result) => ({
      "gen_ai.usage.input_tokens": result.usage?.inputTokens,
      "gen_ai.usage.output_tokens": result.usage?.outputTokens,
      "error.type": result.ok ? undefined : result.code,
    }),
  };
}

declare module "@/lib/platform/ctx" {
  interface Seams {
    /** Takes the requests of an instance that has no provider of its own: the throwaway one of `errand eval`. */
    relays?: readonly ((request: ModelRequest) => Promise<ModelReply | ModelFault>)[];
  }
}

/** The one place that calls a model, at an endpoint that `user` configured. Its callers record a step for each call. */
export async function sendToModel(
  ctx: Ctx,
  user: Actor,
  endpoint: Endpoint,
  request: ModelRequest,
  options: Pick<CallOptions, "signal" | "onText">,
): Promise<ModelReply | ModelFault> {
  const relay = ctx.seams.relays?.[0];
  if (relay) return relay(request);
  const fetch = await fetchFor(ctx, user);
  return traced(ctx, spanOf(request), () => callModel(endpoint, request, { ...options, fetch, clock: ctx.clock }));
}
