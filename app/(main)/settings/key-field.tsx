"use client";

import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Field, Input } from "@/app/_ui/field";

type Props = {
  /** What becomes of a stored key if none is typed. */
  stored: "none" | "kept" | "dropped";
  needed: boolean;
  hint?: ReactNode;
  disabled?: boolean;
  onChange?(key: string): void;
};

/** Uncontrolled, since React would copy the key into the page's markup. */
export function KeyField({ stored, needed, hint, disabled, onChange }: Props): ReactNode {
  const t = useTranslations("settings.key");
  const notes = { none: hint, kept: t("kept"), dropped: <span className="text-warn">{t("dropped")}</span> };
  const blank = needed ? undefined : t("optional");
  return (
    <Field label={t("label")} hint={disabled ? undefined : notes[stored]}>
      <Input
        name="apiKey"
        type="password"
        // Anything else lets the browser fill in the sign-in password.
        autoComplete="new-password"
        placeholder={stored === "kept" ? "••••••••••••" : blank}
        required={needed && stored !== "kept"}
        disabled={disabled}
        onChange={({ target }) => onChange?.(target.value)}
      />
    </Field>
  );
}
