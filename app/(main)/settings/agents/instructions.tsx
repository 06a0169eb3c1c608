"use client";

import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Field, Textarea } from "@/app/_ui/field";
import { updateInstructionsAction } from "../../projects/actions";
import { SaveForm } from "../save-form";

export function Instructions({ instructions }: { instructions: string }): ReactNode {
  const t = useTranslations("projects.general");
  return (
    <SaveForm save={updateInstructionsAction}>
      <Field label={t("title")} hint={t("hint")}>
        <Textarea name="instructions" rows={3} placeholder={t("example")} defaultValue={instructions} />
      </Field>
    </SaveForm>
  );
}
