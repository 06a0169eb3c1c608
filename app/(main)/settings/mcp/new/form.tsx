"use client";

import { useRouter } from "next/navigation";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { Button } from "@/app/_ui/button";
import { Field, Input, Textarea, VERBATIM } from "@/app/_ui/field";
import { Form } from "@/app/_ui/form";
import { Notice } from "@/app/_ui/notice";
import { Segmented } from "@/app/_ui/segmented";
import { useKeyedAction } from "@/app/_ui/use-keyed-action";
import { addServerAction } from "../actions";
import { AddressFields, CommandFields, filled } from "../fields";

const WAYS = ["url", "command", "config"] as const;
const EXAMPLE = '{ "mcpServers": { "docs": { "url": "https://example.com/mcp" } } }';

/** `noProgram` says why a command cannot be run. */
export function NewServer({ noProgram }: { noProgram: string | null }): ReactNode {
  const t = useTranslations("mcp");
  const router = useRouter();
  const add = useKeyedAction(addServerAction);
  const [way, setWay] = useState<(typeof WAYS)[number]>("url");
  const [added, setAdded] = useState(false);
  const barred = way === "command" && noProgram !== null;

  async function submit({ way: _way, ...values }: Record<string, string>): Promise<void> {
    const result = await add.run(filled(values));
    setAdded(result.ok);
    if (result.ok) router.replace(`/settings/mcp/${result.value.id}`);
  }

  return (
    <Form onSubmit={submit}>
      <Segmented
        label={t("way.label")}
        name="way"
        options={WAYS.map((value) => ({ value, label: t(`way.${value}`) }))}
        value={way}
        onChange={setWay}
      />
      {way === "url" && <AddressFields />}
      {way === "command" && (barred ? <Notice>{noProgram}</Notice> : <CommandFields />)}
      {way === "config" && (
        <Field label={t("config")} hint={noProgram ? t("configHint") : `${t("configHint")} ${t("configCommand")}`}>
          <Textarea name="config" required rows={8} placeholder={EXAMPLE} className="font-mono" {...VERBATIM} />
        </Field>
      )}
      <Field label={t("name")} hint={t("nameHint")}>
        <Input name="name" maxLength={40} autoComplete="off" />
      </Field>
      {add.error && <Notice tone="danger">{add.error}</Notice>}
      <Button type="submit" variant="primary" disabled={barred} pending={add.pending || added} className="self-start">
        {t("connect")}
      </Button>
    </Form>
  );
}
