import { useFormatter, useTranslations } from "next-intl";
import type { ComponentProps, ReactNode } from "react";
import { Field, Input, Select } from "@/app/_ui/field";
import { CHOICE } from "@/app/_ui/segmented";
import type { When } from "./draft";

const TYPES: When["type"][] = ["once", "daily", "weekdays", "workdays", "weekly", "every", "cron"];
const DAYS = [1, 2, 3, 4, 5, 6, 7];

type Typed = "at" | "time" | "minutes" | "expression";

const INPUTS: Record<Typed, ComponentProps<"input">> = {
  at: { type: "datetime-local", max: "9999-12-31T23:59" },
  time: { type: "time" },
  minutes: { inputMode: "numeric", autoComplete: "off" },
  expression: { placeholder: "0 9 * * MON-FRI", autoComplete: "off", autoCapitalize: "none", spellCheck: false },
};

/** The one field that is typed for a schedule. */
export function typedField({ type }: When): Typed {
  if (type === "once") return "at";
  if (type === "every") return "minutes";
  return type === "cron" ? "expression" : "time";
}

function Days({ days, onChange }: { days: number[]; onChange(days: number[]): void }): ReactNode {
  const t = useTranslations("rules.editor");
  const formatter = useFormatter();
  return (
    <fieldset className="min-w-0 sm:col-span-2">
      <legend className="mb-1.5 text-sm font-medium">{t("days")}</legend>
      <div className="grid grid-cols-7 gap-0.5 rounded-xl bg-fill p-0.5 *:px-0">
        {DAYS.map((day) => (
          <label key={day} className={CHOICE.label}>
            <input
              type="checkbox"
              checked={days.includes(day)}
              onChange={() => onChange(DAYS.filter((each) => days.includes(each) !== (each === day)))}
              className={CHOICE.input}
            />
            {/* 2024 began on a Monday. */}
            {formatter.dateTime(Date.UTC(2024, 0, day), { weekday: "short", timeZone: "UTC" })}
          </label>
        ))}
      </div>
    </fieldset>
  );
}

type Props = { when: When; onChange(when: When): void };

export function ScheduleFields({ when, onChange }: Props): ReactNode {
  const t = useTranslations("rules.editor");
  const name = typedField(when);
  const change = (part: Partial<When>): void => onChange({ ...when, ...part });
  return (
    <div className="grid gap-5 sm:grid-cols-2">
      <Field label={t("repeat")}>
        <Select value={when.type} onChange={({ target }) => change({ type: TYPES[target.selectedIndex] })}>
          {TYPES.map((type) => (
            <option key={type} value={type}>
              {t(`types.${type}`)}
            </option>
          ))}
        </Select>
      </Field>
      <Field key={name} label={t(name)} hint={name === "expression" && t("expressionHint")}>
        <Input
          {...INPUTS[name]}
          required
          value={when[name]}
          onChange={({ target }) => change({ [name]: target.value })}
        />
      </Field>
      {when.type === "weekly" && <Days days={when.days} onChange={(days) => change({ days })} />}
    </div>
  );
}
