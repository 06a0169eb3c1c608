"use client";

import Link from "next/link";
import { useTranslations } from "next-intl";
import { type ReactNode, useEffect, useEffectEvent, useId, useRef, useState } from "react";
import { Button } from "@/app/_ui/button";
import { Form } from "@/app/_ui/form";
import { Notice } from "@/app/_ui/notice";
import { useAction } from "@/app/_ui/use-action";
import type { RunOptions } from "@/lib/features/projects/options";
import { getChoicesAction, updateDefaultOptionsAction, updateRunOptionsAction } from "./actions";
import type { Choices } from "./choices";
import { OptionFields } from "./option-fields";

type Props = { agentId: string; conversationId: string | null; saved: RunOptions; onClose(): void };

export function OptionsDialog({ agentId, conversationId: id, saved, onClose }: Props): ReactNode {
  const t = useTranslations();
  const titleId = useId();
  const dialog = useRef<HTMLDialogElement>(null);
  const [value, setValue] = useState(saved);
  const [choices, setChoices] = useState<Choices | null>(null);
  const loading = useAction(getChoicesAction);
  const saving = useAction((options: RunOptions) =>
    id ? updateRunOptionsAction({ ...options, id }) : updateDefaultOptionsAction({ ...options, agentId }),
  );
  const error = saving.error ?? loading.error;

  const opened = useEffectEvent(async () => {
    if (!dialog.current?.open) dialog.current?.showModal();
    const loaded = await loading.run({ agentId, conversationId: id });
    if (loaded.ok) setChoices(loaded.value);
  });
  useEffect(() => void opened(), []);

  async function save(options: RunOptions): Promise<void> {
    if ((await saving.run(options)).ok) dialog.current?.close();
  }

  return (
    <dialog
      ref={dialog}
      aria-labelledby={titleId}
      onClose={onClose}
      className="m-auto w-[min(34rem,100vw-1.5rem)] animate-appear rounded-2xl bg-raised p-5 text-start text-ink shadow-float backdrop:bg-[rgb(0_0_0/0.35)] max-sm:mb-3"
    >
      <Form onSubmit={() => save(value)}>
        <header>
          <h2 id={titleId} className="font-semibold">
            {t("projects.options.title")}
          </h2>
          <p className="text-xs text-muted">{t("projects.options.lead")}</p>
          {choices?.project && (
            <Link
              href={`/projects/${choices.project.id}`}
              prefetch={false}
              className="link -mb-3 flex min-h-11 w-fit items-center text-xs wrap-anywhere desk:mb-0 desk:min-h-6"
            >
              {t("projects.options.inProject", { name: choices.project.name })}
            </Link>
          )}
        </header>
        {choices ? (
          <OptionFields choices={choices} value={value} onChange={setValue} />
        ) : (
          !error && (
            <p role="status" className="flex h-64 items-center justify-center text-sm text-muted">
              {t("projects.options.loading")}
            </p>
          )
        )}
        {error && <Notice tone="danger">{error}</Notice>}
        <div className="flex flex-row-reverse items-center gap-2">
          <Button type="submit" variant="primary" pending={saving.pending}>
            {t("common.save")}
          </Button>
          <Button variant="ghost" onClick={() => dialog.current?.close()}>
            {t("common.cancel")}
          </Button>
          {(saved.model || saved.effort || saved.skills.length > 0) && (
            <Button
              variant="ghost"
              className="-ms-3.5 me-auto"
              onClick={() => save({ model: null, effort: null, skills: [] })}
            >
              {t("projects.options.reset")}
            </Button>
          )}
        </div>
      </Form>
    </dialog>
  );
}
