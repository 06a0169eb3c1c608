"use client";

import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { Field, Select } from "@/app/_ui/field";
import { Fold } from "@/app/_ui/fold";
import { ModelNameField } from "@/app/_ui/model-name-field";
import { NumberField } from "@/app/_ui/number-field";
import { Segmented } from "@/app/_ui/segmented";
import { PRESETS } from "@/lib/adapters/models/presets";
import { PRESET_IDS } from "@/lib/adapters/models/types";
import type { Provider } from "@/lib/core/agents/providers";
import { ContextField } from "../context-field";
import { AddressField, KeyField, keyFate } from "../endpoint-fields";
import type { ProviderDraft } from "./use-provider-draft";

type Props = { form: ProviderDraft; provider?: Provider };

function PriceFields({ price }: Pick<Provider["model"], "price">): ReactNode {
  const t = useTranslations("settings");
  const [texts, setTexts] = useState({
    input: String(price?.input ?? ""),
    output: String(price?.output ?? ""),
    cached: String(price?.cached ?? ""),
  });
  return (["input", "output", "cached"] as const).map((side) => (
    <NumberField
      key={side}
      name={side}
      label={t(`provider.price.${side}`)}
      hint={t(side === "cached" ? "provider.price.cachedHint" : "provider.price.hint")}
      placeholder={t("automatic")}
      min={0}
      max={10_000}
      fractional
      required={side !== "cached" && Object.values(texts).join("").trim() !== ""}
      value={texts[side]}
      onChange={(text) => setTexts({ ...texts, [side]: text })}
    />
  ));
}

/** The fields below the preset. They start afresh with each one, so that no key goes to another service. */
function PresetFields({ form, provider }: Props): ReactNode {
  const t = useTranslations("settings");
  const { draft, offered } = form;
  const preset = PRESETS[draft.preset];
  const stored = provider?.preset === draft.preset ? provider : undefined;
  const locked = provider?.fromEnv;
  const addressInSight = !preset.needsKey || (stored && stored.baseUrl !== preset.baseUrl);
  const address = (
    <AddressField
      label={t("address")}
      required
      placeholder={preset.baseUrl || "https://api.example.com/v1"}
      value={draft.baseUrl}
      disabled={locked}
      onChange={(baseUrl) => form.edit({ baseUrl })}
    />
  );
  const sameModel = stored?.model.name === draft.model;
  const usual = preset.suggestedModels.filter((name) => offered.length === 0 || offered.includes(name));
  const keyLink = preset.keyUrl && (
    <a href={preset.keyUrl} target="_blank" rel="noreferrer" className="link">
      {t("key.get", { provider: preset.label })}
    </a>
  );
  const keyInSight = draft.preset !== "ollama" || stored?.hasKey;
  const key = (
    <KeyField
      stored={keyFate(provider, draft.baseUrl)}
      needed={preset.needsKey}
      hint={keyLink}
      disabled={locked}
      onChange={(apiKey) => form.edit({ apiKey })}
    />
  );

  return (
    <>
      {addressInSight && address}
      {keyInSight && key}
      <ModelNameField
        label={t("provider.model")}
        value={draft.model}
        suggestions={[...new Set([...usual, ...offered])]}
        disabled={locked}
        onChange={(model) => form.edit({ model })}
        // Not as the key is typed: the person may yet change the provider, and the key would go to the wrong one.
        onFocus={() => draft.apiKey && form.listModels()}
      />
      <Fold summary={t("advanced")}>
        <div className="flex flex-col gap-5 pt-2">
          {!addressInSight && address}
          {!keyInSight && key}
          <div className="grid gap-5 sm:grid-cols-2">
            <ContextField value={draft.context} onChange={form.setContext} />
            <NumberField
              name="concurrency"
              label={t("provider.concurrency")}
              hint={t("provider.concurrencyHint")}
              min={1}
              max={1_000}
              required
              defaultValue={stored?.concurrency ?? preset.concurrency}
            />
            <PriceFields key={String(sameModel)} price={sameModel ? stored?.model.price : undefined} />
          </div>
          <Field label={t("provider.api")}>
            <Select
              value={draft.api}
              disabled={locked}
              onChange={({ target }) => form.edit({ api: target.value === "responses" ? "responses" : "chat" })}
            >
              <option value="chat">Chat Completions</option>
              <option value="responses">Responses</option>
            </Select>
          </Field>
        </div>
      </Fold>
    </>
  );
}

export function ProviderFields({ form, provider }: Props): ReactNode {
  const t = useTranslations("settings.provider");
  const options = PRESET_IDS.map((value) => ({
    value,
    label: value === "custom" ? t("custom") : PRESETS[value].label,
  }));
  return (
    <>
      {!provider?.fromEnv && (
        <Segmented label={t("preset")} options={options} value={form.draft.preset} onChange={form.choose} />
      )}
      <PresetFields key={form.draft.preset} form={form} provider={provider} />
    </>
  );
}
