"use client";

import { useTranslations } from "next-intl";
import type { ComponentProps, ReactNode } from "react";
import { Field, Input } from "@/app/_ui/field";

type AddressProps = Pick<ComponentProps<"input">, "placeholder" | "required" | "disabled"> & {
  label: string;
  value: string;
  onChange(address: string): void;
};

export function AddressField({ label, onChange, ...rest }: AddressProps): ReactNode {
  return (
    <Field label={label}>
      <Input
        {...rest}
        inputMode="url"
        autoComplete="off"
        autoCapitalize="none"
        spellCheck={false}
        onChange={({ target }) => onChange(target.value)}
      />
    </Field>
  );
}

type KeyFate = "none" | "kept" | "dropped";

/** What becomes of a stored key if none is typed. */
export function keyFate(
  stored: { hasKey: boolean; baseUrl: string | null } | undefined,
  address: string | null,
): KeyFate {
  if (!stored?.hasKey) return "none";
  return stored.baseUrl?.replace(/\/+$/, "") === address?.trim().replace(/\/+$/, "") ? "kept" : "dropped";
}

type KeyProps = {
  stored: KeyFate;
  needed: boolean;
  hint?: ReactNode;
  disabled?: boolean;
  onChange?(key: string): void;
};

/** Uncontrolled, since React would copy the key into the page's markup. */
export function KeyField({ stored, needed, hint, disabled, onChange }: KeyProps): ReactNode {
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
