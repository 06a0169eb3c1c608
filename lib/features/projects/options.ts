import { z } from "zod";
import { EFFORTS, type Effort } from "@/lib/adapters/models/types";
import { findUsable, requireLent } from "@/lib/core/agents/loans";
import { ModelChoice, type ModelSet } from "@/lib/core/agents/model-choice";
import type { Scope } from "@/lib/platform/ctx";
import { Refusal } from "@/lib/platform/errors";

const MOST_SKILLS = 10;

/** What a project or a conversation chooses for its runs. Null leaves it to what lies above. */
export type RunOptions = { model: ModelChoice | null; effort: Effort | null; skills: string[] };

export const OptionFields = {
  model: ModelChoice.nullable(),
  effort: z.enum(EFFORTS).nullable(),
  skills: z
    .array(z.string().trim().min(1).max(64))
    .max(MOST_SKILLS)
    .transform((names) => [...new Set(names)]),
};

export const StoredOptions: z.ZodType<RunOptions> = z.object({
  model: OptionFields.model.default(null),
  effort: OptionFields.effort.default(null),
  skills: OptionFields.skills.default([]),
});

/** The later wins, and skills add up. */
export function merged(...layers: RunOptions[]): RunOptions {
  return {
    model: layers.findLast(({ model }) => model)?.model ?? null,
    effort: layers.findLast(({ effort }) => effort)?.effort ?? null,
    skills: [...new Set(layers.flatMap(({ skills }) => skills))],
  };
}

const isSame = (a: ModelChoice, b: ModelChoice | null): boolean => a.providerId === b?.providerId && a.name === b.name;

/** A choice whose provider is gone is kept, so that the run fails and says so: it may have been chosen for privacy. */
export function withOptions(models: ModelSet, { model, effort }: RunOptions): ModelSet {
  const main = model
    ? { ...(isSame(model, models.main) ? models.main : { effort: models.main.effort }), ...model }
    : models.main;
  if (!effort) return { ...models, main };
  return { ...models, main: { ...main, effort }, fallback: models.fallback && { ...models.fallback, effort } };
}

/** A model that is only sent back as it was is not checked, so that a stale one blocks no other change. */
export async function changedOptions(
  scope: Scope,
  userId: string,
  before: RunOptions,
  { model = before.model, effort = before.effort, skills = before.skills }: Partial<RunOptions>,
): Promise<RunOptions> {
  if (model && !isSame(model, before.model)) {
    const provider = await findUsable(scope, userId, model.providerId);
    if (!provider)
      throw new Refusal("invalid_input", "model.providerId: there is no such provider.", "所选的模型服务不存在。");
    requireLent(provider, model);
  }
  return { model, effort, skills };
}
