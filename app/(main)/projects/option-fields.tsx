"use client";

import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { ChoicesField } from "@/app/_ui/choices-field";
import { EffortField } from "@/app/_ui/effort-field";
import { ModelPicker } from "@/app/_ui/model-picker";
import { Notice } from "@/app/_ui/notice";
import type { RunOptions } from "@/lib/features/projects/options";
import type { Choices } from "./choices";

type Props = { choices: Choices; value: RunOptions; onChange(value: RunOptions): void };

export function OptionFields({ choices: { providers, skills, above }, value, onChange }: Props): ReactNode {
  const t = useTranslations("projects.options");
  const noModel = useTranslations("settings.models")("none");
  const model = value.model ?? above.model;
  const gone = model && !providers.some(({ id }) => id === model.providerId);
  const offered = [...new Set([...skills, ...value.skills])].map((name) => ({
    name,
    label: skills.includes(name) ? name : t("missing", { name }),
  }));
  return (
    <>
      {gone && <Notice tone="warn">{t("gone", { name: model.name })}</Notice>}
      <ModelPicker
        label={t("model")}
        blank={above.model ? t("usual", { name: above.model.name }) : noModel}
        providers={providers}
        value={value.model}
        onChange={(chosen) => onChange({ ...value, model: chosen })}
      />
      <EffortField value={value.effort} above={above.effort} onChange={(effort) => onChange({ ...value, effort })} />
      {offered.length > 0 && (
        <ChoicesField
          label={t("skills")}
          hint={`${t("skillsHint")} ${above.skills.length > 0 ? t("skillsAbove", { names: above.skills.join(", ") }) : ""}`}
          options={offered}
          value={value.skills}
          onChange={(chosen) => onChange({ ...value, skills: chosen })}
        />
      )}
    </>
  );
}
