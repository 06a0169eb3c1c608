"use client";

import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { Button } from "@/app/_ui/button";
import { Field, Input, Select } from "@/app/_ui/field";
import { Form } from "@/app/_ui/form";
import { Notice } from "@/app/_ui/notice";
import { useAction } from "@/app/_ui/use-action";
import type { Trial } from "@/lib/features/extensions/hooks/operations";
import type { Hook } from "@/lib/features/extensions/hooks/views";
import { tryHookAction } from "../actions";
import { Printed } from "./log";

const TONES = { passed: "success", noted: "success", blocked: "warn", failed: "danger", unknown: "danger" } as const;

export function TryIt({ hook: { id, points } }: { hook: Hook }): ReactNode {
  const t = useTranslations("hooks");
  const { run, pending, error } = useAction(tryHookAction);
  const [trial, setTrial] = useState<Trial | null>(null);

  async function send(values: Record<string, string>): Promise<void> {
    setTrial(null);
    const result = await run({ id, ...values });
    if (result.ok) setTrial(result.value);
  }

  return (
    <>
      <Form onSubmit={send} className="flex flex-wrap items-end gap-3">
        {points.length > 1 && (
          <Field label={t("trial.point")} className="flex-1 basis-40">
            <Select name="point">
              {points.map((point) => (
                <option key={point} value={point}>
                  {t(`points.${point}`)}
                </option>
              ))}
            </Select>
          </Field>
        )}
        <Field label={t("trial.text")} className="flex-2 basis-40">
          <Input name="text" maxLength={10_000} placeholder="Hello" autoComplete="off" />
        </Field>
        <Button type="submit" pending={pending} className="desk:min-h-10">
          {t("trial.send")}
        </Button>
      </Form>
      {error && <Notice tone="danger">{error}</Notice>}
      {trial && (
        <div className="flex flex-col gap-1">
          <Notice tone={TONES[trial.state]}>
            <p className="font-medium">{t(`states.${trial.state}`)}</p>
            {trial.text && <p className="wrap-anywhere whitespace-pre-wrap">{trial.text}</p>}
          </Notice>
          {trial.detail && <Printed summary={t("log.detail")} text={trial.detail} />}
          <Printed summary={t("trial.sent")} text={JSON.stringify(trial.event, null, 2)} />
        </div>
      )}
    </>
  );
}
