import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { visible } from "@/lib/platform/text";
import { type Arguments, edited, textOf } from "./arguments";
import { Button } from "./button";
import { Field, Textarea, VERBATIM } from "./field";
import { Form } from "./form";
import { Notice } from "./notice";

type Props = { pending: boolean; error: string | null; onCancel(): void };

function Footer({ pending, error, onCancel, children }: Props & { children: string }): ReactNode {
  const t = useTranslations("common");
  return (
    <>
      {error && <Notice tone="danger">{error}</Notice>}
      <div className="flex flex-wrap gap-2">
        <Button type="submit" pending={pending}>
          {children}
        </Button>
        <Button variant="ghost" onClick={onCancel}>
          {t("cancel")}
        </Button>
      </div>
    </>
  );
}

export function ReasonForm({ onRefuse, ...footer }: Props & { onRefuse(reason: string): void }): ReactNode {
  const t = useTranslations("needs.approval");
  return (
    <Form onSubmit={({ reason = "" }) => onRefuse(reason)} className="flex flex-col gap-3">
      <Field label={t("reason")} hint={t("reasonHint")}>
        <Textarea name="reason" rows={2} autoFocus />
      </Field>
      <Footer {...footer}>{t("refuseWithReason")}</Footer>
    </Form>
  );
}

type EditProps = Props & { input: Arguments; onApprove(edit?: Arguments): void };

/** Each field is a text area, where Enter approves nothing, and grows to show all that it holds. */
export function EditForm({ input, onApprove, error, ...footer }: EditProps): ReactNode {
  const t = useTranslations("needs.approval");
  const [typed, setTyped] = useState<ReadonlyMap<string, string>>(new Map());
  const [tried, setTried] = useState<ReturnType<typeof edited> | null>(null);
  const { changed = [], broken = [] } = tried ?? {};
  const refusal = tried && broken.length === 0 ? error : null;
  // The model's own arguments had passed, so the fault is in one that was changed.
  const blamed = changed.find((name) => changed.length === 1 || refusal?.startsWith(name));

  function submit(): void {
    const edit = edited(input, typed);
    setTried(edit);
    if (edit.broken.length === 0) onApprove(edit.changed.length > 0 ? edit.input : undefined);
  }

  return (
    <Form onSubmit={submit} className="flex flex-col gap-3">
      {Object.entries(input).map(([name, value], index) => (
        <Field
          key={name}
          label={<span className="font-mono">{visible(name)}</span>}
          hint={typeof value !== "string" && t("json")}
          error={broken.includes(name) ? t("notJson") : name === blamed && refusal}
        >
          <Textarea
            rows={textOf(value, 2).split("\n").length}
            autoFocus={index === 0}
            {...VERBATIM}
            value={typed.get(name) ?? textOf(value, 2)}
            onChange={({ target }) => setTyped(new Map(typed).set(name, target.value))}
            className="field-sizing-content font-mono wrap-anywhere"
          />
        </Field>
      ))}
      <Footer {...footer} error={blamed ? null : refusal}>
        {t("approveEdited")}
      </Footer>
    </Form>
  );
}
