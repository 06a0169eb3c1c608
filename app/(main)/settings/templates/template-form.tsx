"use client";

import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { ActionResult } from "@/app/_server/action";
import { Field, Input, Switch, Textarea, VERBATIM } from "@/app/_ui/field";
import { withCode } from "@/app/_ui/with-code";
import type { Template } from "@/lib/features/extensions/templates/operations";
import { SaveForm } from "../save-form";
import { createTemplateAction, updateTemplateAction } from "./actions";
import { Trial } from "./trial";

export function TemplateForm({ template }: { template?: Template }): ReactNode {
  const t = useTranslations("templates");
  const [name, setName] = useState(template?.name ?? "");
  const [text, setText] = useState(template?.text ?? "");

  function save({ description, inGroups }: Record<string, string>): Promise<ActionResult<object>> {
    const fields = { name, description, text, inGroups: inGroups !== undefined };
    return template ? updateTemplateAction({ ...fields, id: template.id }) : createTemplateAction(fields);
  }

  return (
    <>
      <SaveForm save={save} leaveTo={template ? undefined : "/settings/templates"}>
        <div className="grid gap-5 sm:grid-cols-2">
          <Field label={t("name")} hint={t("nameHint")}>
            <Input
              required
              maxLength={33}
              placeholder={t("nameExample")}
              value={name}
              onChange={({ target }) => setName(target.value)}
              {...VERBATIM}
            />
          </Field>
          <Field label={t("description")} hint={t("descriptionHint")}>
            <Input name="description" maxLength={200} defaultValue={template?.description} autoComplete="off" />
          </Field>
        </div>
        <Field label={t("text")} hint={withCode(t("textHint"))}>
          <Textarea
            required
            rows={7}
            placeholder={t("textExample")}
            value={text}
            onChange={({ target }) => setText(target.value)}
          />
        </Field>
        <Switch name="inGroups" label={t("inGroups")} hint={t("inGroupsHint")} defaultChecked={template?.inGroups} />
      </SaveForm>
      {text.trim() && <Trial name={name} text={text} />}
    </>
  );
}
