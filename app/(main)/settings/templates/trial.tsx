import { useTranslations } from "next-intl";
import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import { Field, Input } from "@/app/_ui/field";
import { Section } from "@/app/_ui/frame";
import { Notice } from "@/app/_ui/notice";
import { type Result, useAction } from "@/app/_ui/use-action";
import { withCode } from "@/app/_ui/with-code";
import type { Preview } from "@/lib/features/extensions/templates/operations";
import { previewTemplateAction } from "./actions";

const PAUSE_MS = 400;

/** Shows what the text in the form would send, as the server reads it. */
export function Trial({ name, text }: { name: string; text: string }): ReactNode {
  const t = useTranslations("templates");
  const [typed, setTyped] = useState("");
  const [result, setResult] = useState<Result<Preview> | null>(null);
  const preview = useEffectEvent(useAction(previewTemplateAction).run);

  useEffect(() => {
    let current = true;
    const timer = setTimeout(async () => {
      const got = await preview({ name: name.trim() || undefined, text, arguments: typed });
      if (current) setResult(got);
    }, PAUSE_MS);
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, [name, text, typed]);

  const shown = result?.ok ? result.value : null;
  return (
    <Section title={t("trial")}>
      <Field label={t("arguments")} hint={shown && t("usage", { usage: shown.usage })}>
        <Input value={typed} onChange={({ target }) => setTyped(target.value)} autoComplete="off" />
      </Field>
      {result?.ok === false && <Notice tone="warn">{result.message}</Notice>}
      {shown && "trouble" in shown && <Notice className="[&_code]:whitespace-normal">{withCode(shown.trouble)}</Notice>}
      {shown && "text" in shown && (
        <div role="status" className="flex flex-col items-start gap-1.5">
          <p className="text-xs text-muted">{t("result")}</p>
          <p className="max-w-full rounded-2xl bg-fill px-4 py-2.5 wrap-anywhere whitespace-pre-wrap">{shown.text}</p>
        </div>
      )}
    </Section>
  );
}
