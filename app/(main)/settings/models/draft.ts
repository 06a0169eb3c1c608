import { PRESETS } from "@/lib/adapters/models/presets";
import type { Endpoint, PresetId } from "@/lib/adapters/models/types";
import type { Provider } from "@/lib/core/agents/providers";

/** What a test depends on. */
export type Inputs = Endpoint & { model: string };

/** A provider as its form holds it. */
export type Draft = Inputs & {
  vision?: boolean;
  context: string;
  /** A size that the person typed outlives a test, and a change of inputs. */
  contextTyped: boolean;
};

export function draftOfPreset(preset: PresetId): Draft {
  const { baseUrl, api, suggestedModels } = PRESETS[preset];
  return { preset, baseUrl, api, apiKey: "", model: suggestedModels[0] ?? "", context: "", contextTyped: false };
}

export function draftOfProvider({ preset, baseUrl, api, model }: Provider): Draft {
  const context = model.contextTokens?.toLocaleString("en") ?? "";
  return { preset, baseUrl, api, apiKey: "", model: model.name, vision: model.vision, context, contextTyped: false };
}

export function withInputs(draft: Draft, changes: Partial<Inputs>): Draft {
  // A stored size may have been typed too, and a new key does not change it.
  const keep = draft.contextTyped || "apiKey" in changes;
  return { ...draft, ...changes, vision: undefined, context: keep ? draft.context : "" };
}

export function withFindings(draft: Draft, found: { vision: boolean; contextTokens: number | null }): Draft {
  const context = draft.contextTyped || !found.contextTokens ? draft.context : found.contextTokens.toLocaleString("en");
  return { ...draft, vision: found.vision, context };
}

/** What is left out stays as stored: a blank key, and all that the environment sets. */
export function connectionOf({ preset, baseUrl, api, apiKey }: Draft, stored?: Provider): Partial<Endpoint> {
  return stored?.fromEnv ? {} : { preset, baseUrl, api, apiKey: apiKey.trim() || undefined };
}
