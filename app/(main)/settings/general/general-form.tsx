"use client";

import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { Fold } from "@/app/_ui/fold";
import { NumberField } from "@/app/_ui/number-field";
import { Segmented } from "@/app/_ui/segmented";
import { ZoneField } from "@/app/_ui/zone-field";
import type { Settings } from "@/lib/core/accounts/settings";
import { LOCALES } from "@/lib/platform/i18n";
import { readNumber } from "@/lib/platform/numbers";
import { updateSettingsAction } from "../actions";
import { SaveForm } from "../save-form";
import { LANGUAGES } from "./languages";

const LIMITS = {
  taskBudgetUsd: { min: 0.0001, max: 1_000, fractional: true },
  maxRunningTasks: { min: 1, max: 1_000 },
  tokensPerDollar: { min: 1, max: 1_000_000_000 },
};

export function GeneralForm({ settings, zones }: { settings: Settings; zones: string[] }): ReactNode {
  const t = useTranslations("settings");
  const [locale, setLocale] = useState(settings.locale);
  const [timezone, setTimezone] = useState(settings.timezone);

  function save(values: Record<string, string>): ReturnType<typeof updateSettingsAction> {
    const numbers = Object.keys(LIMITS).map((name) => [name, readNumber(values[name])]);
    return updateSettingsAction({ locale, timezone, ...Object.fromEntries(numbers) });
  }

  function number(name: keyof typeof LIMITS): ReactNode {
    const texts = { label: t(`general.${name}`), hint: t(`general.${name}Hint`) };
    return <NumberField name={name} required defaultValue={settings[name]} {...texts} {...LIMITS[name]} />;
  }

  return (
    <SaveForm save={save}>
      <Segmented
        label={t("general.language")}
        options={LOCALES.map((value) => ({ value, label: LANGUAGES[value] }))}
        value={locale}
        onChange={setLocale}
      />
      <ZoneField zones={zones} value={timezone} onChange={setTimezone} />
      <div className="grid gap-5 sm:grid-cols-2">
        {number("taskBudgetUsd")}
        {number("maxRunningTasks")}
      </div>
      <Fold summary={t("advanced")}>
        <div className="pt-2">{number("tokensPerDollar")}</div>
      </Fold>
    </SaveForm>
  );
}
