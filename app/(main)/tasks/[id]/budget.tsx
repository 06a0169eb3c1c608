"use client";

import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { Button } from "@/app/_ui/button";
import { Meter } from "@/app/_ui/cost";
import { Field, Input } from "@/app/_ui/field";
import { Form } from "@/app/_ui/form";
import { Section } from "@/app/_ui/frame";
import { useAction } from "@/app/_ui/use-action";
import type { Task } from "@/lib/features/tasks/views";
import { updateTaskAction } from "./actions";

type Props = Pick<Task, "id" | "spentUsd" | "budgetUsd" | "unpricedTokens">;

function Limit({ id, budgetUsd, onSaved }: Pick<Props, "id" | "budgetUsd"> & { onSaved(): void }): ReactNode {
  const t = useTranslations();
  const { run, pending, error } = useAction(updateTaskAction);
  const [invalid, setInvalid] = useState(false);

  async function save({ limit = "" }: Record<string, string>): Promise<void> {
    const result = await run({ id, budgetUsd: limit });
    setInvalid(!result.ok && result.code === "invalid_input");
    if (result.ok) onSaved();
  }

  return (
    <Form onSubmit={save} className="animate-appear">
      <Field label={t("tasks.budget.limit")} error={error && invalid ? t("tasks.budget.invalid") : error}>
        <div className="flex gap-2">
          <Input name="limit" inputMode="decimal" defaultValue={budgetUsd} autoFocus required className="max-w-36" />
          <Button type="submit" variant="primary" pending={pending}>
            {t("common.save")}
          </Button>
        </div>
      </Field>
    </Form>
  );
}

export function Budget({ id, ...spend }: Props): ReactNode {
  const t = useTranslations();
  const [editing, setEditing] = useState(false);
  return (
    <Section
      id="budget"
      title={t("tasks.budget.title")}
      actions={
        <div className="-my-2.5 -me-3.5 desk:-my-1.5">
          <Button variant="ghost" aria-expanded={editing} onClick={() => setEditing(!editing)}>
            {t(editing ? "common.cancel" : "tasks.budget.change")}
          </Button>
        </div>
      }
    >
      <Meter {...spend} />
      {editing && <Limit id={id} budgetUsd={spend.budgetUsd} onSaved={() => setEditing(false)} />}
    </Section>
  );
}
