"use client";

import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { PRESETS } from "@/lib/adapters/models/presets";
import type { ModelChoice } from "@/lib/core/agents/model-choice";
import type { Provider } from "@/lib/core/agents/providers";
import { Field, Select } from "./field";
import { listProviderModelsAction } from "./model-action";
import { ModelNameField } from "./model-name-field";
import { useAction } from "./use-action";

type Props = {
  label: string;
  hint?: string;
  /** What choosing no provider means. */
  blank: string;
  providers: Provider[];
  value: ModelChoice | null;
  onChange(choice: ModelChoice | null): void;
};

/** A provider, then one of its models. What was known of one model does not carry over to the next. */
export function ModelPicker({ label, hint, blank, providers, value, onChange }: Props): ReactNode {
  const t = useTranslations("settings.agents");
  const list = useAction(listProviderModelsAction);
  const [offered, setOffered] = useState<Record<string, string[]>>({});
  const provider = providers.find(({ id }) => id === value?.providerId);

  function choose(providerId: string): void {
    const chosen = providers.find(({ id }) => id === providerId);
    onChange(chosen ? { providerId, name: chosen.model.name } : null);
  }

  async function listModels(providerId: string): Promise<void> {
    if (offered[providerId] || list.pending) return;
    const result = await list.run({ providerId });
    if (result.ok) setOffered({ ...offered, [providerId]: result.value });
  }

  return (
    <div className="grid gap-5 sm:auto-cols-fr sm:grid-flow-col">
      <Field label={label} hint={hint}>
        <Select value={value?.providerId ?? ""} onChange={({ target }) => choose(target.value)}>
          <option value="">{blank}</option>
          {value && !provider && (
            <option value={value.providerId} disabled>
              {value.name}
            </option>
          )}
          {providers.map(({ id, name }) => (
            <option key={id} value={id}>
              {name}
            </option>
          ))}
        </Select>
      </Field>
      {provider && value && (!provider.borrowed || value.name !== provider.model.name) && (
        <ModelNameField
          label={t("nameOf", { label })}
          value={value.name}
          suggestions={
            provider.borrowed
              ? [provider.model.name]
              : [...new Set([...PRESETS[provider.preset].suggestedModels, ...(offered[provider.id] ?? [])])]
          }
          onChange={(name) => onChange({ providerId: provider.id, name })}
          onFocus={() => listModels(provider.id)}
        />
      )}
    </div>
  );
}
