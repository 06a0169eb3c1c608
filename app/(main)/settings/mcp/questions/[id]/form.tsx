"use client";

import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Button } from "@/app/_ui/button";
import { Field, Input, Select } from "@/app/_ui/field";
import { Form } from "@/app/_ui/form";
import { answerNeedAction } from "@/app/_ui/need-action";
import { Notice } from "@/app/_ui/notice";
import { useAction } from "@/app/_ui/use-action";
import type { Field as Asked } from "@/lib/adapters/mcp/question";

const TYPES: Record<string, string> = { email: "email", uri: "url", date: "date" };

/** `name` is its place, since a server's own could hide a property of the form. */
function Control({ field, name }: { field: Asked; name: string }): ReactNode {
  const t = useTranslations("mcp.form");
  const { type, required, hint, format, default: preset } = field;
  const label = required ? field.label : t("optional", { label: field.label });
  const yesOrNo = [
    { value: "true", label: t("yes") },
    { value: "false", label: t("no") },
  ];
  const choices = type === "boolean" ? yesOrNo : field.choices;
  if (type === "array" && choices) {
    return (
      <fieldset className="min-w-0">
        <legend className="text-sm font-medium">{label}</legend>
        <div className="flex flex-wrap gap-x-5">
          {choices.map(({ value, label: text }) => (
            <label key={value} className="flex min-h-11 items-center gap-2 text-sm desk:min-h-9">
              <input
                type="checkbox"
                name={name}
                value={value}
                defaultChecked={[preset].flat().includes(value)}
                className="size-4 accent-accent"
              />
              {text}
            </label>
          ))}
        </div>
        {hint && <p className="text-xs text-muted">{hint}</p>}
      </fieldset>
    );
  }
  const common = { name, required, defaultValue: preset === undefined ? "" : String(preset) };
  return (
    <Field label={label} hint={hint}>
      {choices ? (
        <Select {...common}>
          {preset === undefined && <option value="" />}
          {choices.map(({ value, label: text }) => (
            <option key={value} value={value}>
              {text}
            </option>
          ))}
        </Select>
      ) : (
        <Input {...common} type={TYPES[format ?? ""] ?? "text"} autoComplete="off" />
      )}
    </Field>
  );
}

/** `id` is the need's. */
export function QuestionForm({ id, fields }: { id: string; fields: Asked[] }): ReactNode {
  const t = useTranslations("mcp.form");
  const [send, decline] = [useAction(answerNeedAction), useAction(answerNeedAction)];
  const error = send.error ?? decline.error;

  function submit(_values: unknown, form: HTMLFormElement): void {
    const data = new FormData(form);
    const given = fields.flatMap(({ name, type, choices, default: preset }, index): [string, unknown][] => {
      const values = data.getAll(`field${index}`).filter((value) => value !== "");
      if (type === "array" && choices) return values.length > 0 || preset !== undefined ? [[name, values]] : [];
      return values.map((value) => [name, value]);
    });
    void send.run({ id, text: JSON.stringify(Object.fromEntries(given)) });
  }

  return (
    <Form onSubmit={submit}>
      {fields.map((field, index) => (
        <Control key={field.name} field={field} name={`field${index}`} />
      ))}
      {error && <Notice tone="danger">{error}</Notice>}
      <div className="flex gap-2">
        <Button type="submit" variant="primary" pending={send.pending}>
          {t("send")}
        </Button>
        <Button variant="ghost" pending={decline.pending} onClick={() => decline.run({ id, text: t("decline") })}>
          {t("decline")}
        </Button>
      </div>
    </Form>
  );
}
