import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { EFFORTS, type Effort } from "@/lib/adapters/models/types";
import { Field, Select } from "./field";

/** Null is the default, which is `above` where something else has chosen one. */
type Props = { value: Effort | null; above?: Effort | null; onChange(effort: Effort | null): void };

export function EffortField({ value, above, onChange }: Props): ReactNode {
  const t = useTranslations("projects.options");
  return (
    <Field label={t("effort")} hint={t("effortHint")}>
      <Select
        value={value ?? ""}
        onChange={({ target }) => onChange(EFFORTS.find((effort) => effort === target.value) ?? null)}
      >
        <option value="">{above ? t("usual", { name: t(`efforts.${above}`) }) : t("efforts.usual")}</option>
        {EFFORTS.map((effort) => (
          <option key={effort} value={effort}>
            {t(`efforts.${effort}`)}
          </option>
        ))}
      </Select>
    </Field>
  );
}
