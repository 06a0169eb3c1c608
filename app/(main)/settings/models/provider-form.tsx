"use client";

import { useRouter } from "next/navigation";
import { useLocale, useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { Button } from "@/app/_ui/button";
import { cx } from "@/app/_ui/cx";
import { Form } from "@/app/_ui/form";
import { Notice } from "@/app/_ui/notice";
import { useAction } from "@/app/_ui/use-action";
import { serviceOf } from "@/lib/adapters/models/presets";
import type { ModelSpec } from "@/lib/core/agents/model-choice";
import type { Provider } from "@/lib/core/agents/providers";
import { readNumber } from "@/lib/platform/numbers";
import { createProviderAction, updateProviderAction } from "../actions";
import { FakeIpSwitch } from "../fake-ip-switch";
import { connectionOf, type Draft } from "./draft";
import { Findings } from "./findings";
import { ProviderFields } from "./provider-fields";
import { useProviderDraft } from "./use-provider-draft";

type Props = { provider?: Provider; owner: boolean; firstRun?: boolean };

function priceIn(form: HTMLFormElement): ModelSpec["price"] {
  const [input, output, cached] = ["input", "output", "cached"].map((side) =>
    readNumber(String(new FormData(form).get(side))),
  );
  return input === undefined || output === undefined ? undefined : { input, output, cached };
}

export function ProviderForm({ provider, owner, firstRun }: Props): ReactNode {
  const t = useTranslations("settings");
  const router = useRouter();
  const form = useProviderDraft(provider, useLocale() === "zh-CN" ? "deepseek" : "openai");
  const save = useAction(provider ? updateProviderAction : createProviderAction);
  const [submitting, setSubmitting] = useState(false);

  async function test(element: HTMLFormElement | null): Promise<void> {
    if (element?.reportValidity()) await form.runTest(priceIn(element));
    // With no model named yet, the list is what the person needs.
    else if (form.draft.model) return;
    await form.listModels();
  }

  /** Tests new inputs first, and stops at anything that the person should read. */
  async function readyDraft(price: ModelSpec["price"]): Promise<Draft | null> {
    if (form.test || !form.changed) return form.draft;
    const outcome = await form.runTest(price);
    return outcome?.test.ok && !outcome.test.contextCut && !(outcome.fakeIp && owner) ? outcome.draft : null;
  }

  async function submit(values: Record<string, string>, element: HTMLFormElement): Promise<void> {
    setSubmitting(true);
    const price = priceIn(element);
    const draft = await readyDraft(price);
    if (!draft) return setSubmitting(false);
    const found = { vision: draft.vision, contextTokens: readNumber(draft.context) };
    const result = await save.run({
      id: provider?.id,
      ...connectionOf(draft, provider),
      concurrency: readNumber(values.concurrency),
      model: { ...provider?.model, ...found, name: draft.model, price },
    });
    if (result.ok) router.replace(firstRun ? "/" : "/settings/models");
    else setSubmitting(false);
  }

  const error = save.error ?? form.error;
  return (
    <Form onSubmit={submit}>
      <ProviderFields form={form} provider={provider} />
      {form.test && <Findings test={form.test} ollama={serviceOf(form.draft) === "ollama"} />}
      {form.fakeIp && owner && (
        <>
          <Notice tone="warn">{t("network.detected")}</Notice>
          <FakeIpSwitch allowed={false} />
        </>
      )}
      {error && <Notice tone="danger">{error}</Notice>}
      <div className="flex gap-2">
        <Button
          type="submit"
          variant="primary"
          pending={submitting}
          disabled={form.testing}
          className={cx(firstRun && "flex-1")}
        >
          {t(`provider.${firstRun ? "continue" : "save"}${form.test?.ok === false ? "Anyway" : ""}`)}
        </Button>
        <Button
          pending={form.testing && !submitting}
          disabled={submitting}
          onClick={({ currentTarget }) => test(currentTarget.form)}
          className={cx(firstRun && "min-w-24")}
        >
          {t("test")}
        </Button>
      </div>
    </Form>
  );
}
