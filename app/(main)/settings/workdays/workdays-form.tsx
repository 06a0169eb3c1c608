"use client";

import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Field, Textarea } from "@/app/_ui/field";
import { setWorkdaysAction } from "../actions";
import { SaveForm } from "../save-form";

const LISTS = ["holidays", "workdays"] as const;

type Props = { dates: Record<(typeof LISTS)[number], string[]>; exampleYear: number };

export function WorkdaysForm({ dates, exampleYear: year }: Props): ReactNode {
  const t = useTranslations("settings.workdays");
  const examples = { holidays: `${year}-01-01\n${year}-10-01 ~ ${year}-10-07`, workdays: `${year}-10-09` };
  return (
    <SaveForm save={setWorkdaysAction}>
      <div className="grid gap-5 sm:grid-cols-2">
        {LISTS.map((list) => (
          <Field key={list} label={t(list)} hint={t(`${list}Hint`, { count: dates[list].length })}>
            <Textarea
              name={list}
              rows={7}
              spellCheck={false}
              placeholder={examples[list]}
              defaultValue={dates[list].join("\n")}
              className="tabular-nums"
            />
          </Field>
        ))}
      </div>
    </SaveForm>
  );
}
