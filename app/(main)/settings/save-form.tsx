"use client";

import { Check } from "lucide-react";
import { useRouter } from "next/navigation";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { ActionResult } from "@/app/_server/action";
import { Button } from "@/app/_ui/button";
import { Form } from "@/app/_ui/form";
import { Notice } from "@/app/_ui/notice";
import { useAction } from "@/app/_ui/use-action";

type Values = Record<string, string>;
type Props = {
  save(values: Values): Promise<ActionResult<object>>;
  /** Where to go once saved. */
  leaveTo?: string;
  onSaved?(): void;
  onEdit?(): void;
  /** Beside Save. */
  actions?: ReactNode;
  children: ReactNode;
};

/** A form that says "Saved" until the next edit. */
export function SaveForm({ save, leaveTo, onSaved, onEdit, actions, children }: Props): ReactNode {
  const t = useTranslations("common");
  const router = useRouter();
  const { run, pending, error } = useAction(save);
  const [saved, setSaved] = useState(false);

  async function submit(values: Values): Promise<void> {
    setSaved(false);
    if (!(await run(values)).ok) return;
    setSaved(true);
    onSaved?.();
    if (leaveTo) router.replace(leaveTo);
  }

  function edited(): void {
    setSaved(false);
    onEdit?.();
  }

  return (
    <div onChange={edited}>
      <Form onSubmit={submit}>
        {children}
        {error && <Notice tone="danger">{error}</Notice>}
        <div className="flex items-center gap-2">
          <Button type="submit" variant="primary" pending={pending || (saved && Boolean(leaveTo))}>
            {t("save")}
          </Button>
          {actions}
          <p role="status" className="ms-2 flex items-center gap-1.5 text-sm text-muted">
            {saved && <Check className="size-4 text-accent" />}
            {saved && t("saved")}
          </p>
        </div>
      </Form>
    </div>
  );
}
