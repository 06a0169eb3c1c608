"use client";

import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { Button } from "@/app/_ui/button";
import { Field, Input } from "@/app/_ui/field";
import { Form } from "@/app/_ui/form";
import { Notice } from "@/app/_ui/notice";
import { type Denial, enter } from "./enter";

export function SignInForm(): ReactNode {
  const t = useTranslations();
  const [pending, setPending] = useState(false);
  const [denial, setDenial] = useState<Denial | null>(null);

  async function submit({ name = "", password = "" }: Record<string, string>): Promise<void> {
    setPending(true);
    setDenial(null);
    const denied = await enter(name, password);
    setDenial(denied);
    if (denied) setPending(false);
  }

  return (
    <Form onSubmit={submit}>
      <Field label={t("auth.name")}>
        <Input name="name" required autoComplete="username" autoCapitalize="none" spellCheck={false} />
      </Field>
      <Field label={t("auth.password")}>
        <Input name="password" type="password" required autoComplete="current-password" />
      </Field>
      {denial && (
        <Notice tone="danger">{t(denial === "unreachable" ? "common.unreachable" : `auth.signIn.${denial}`)}</Notice>
      )}
      <Button type="submit" variant="primary" pending={pending} className="mt-2">
        {t("auth.signIn.title")}
      </Button>
    </Form>
  );
}
