"use client";

import { useTranslations } from "next-intl";
import { type ComponentProps, type ReactNode, useEffect, useRef, useState } from "react";
import { readNumber } from "@/lib/platform/numbers";
import { Field, Input } from "./field";

type Props = Pick<ComponentProps<"input">, "name" | "placeholder" | "required"> & {
  label: string;
  hint?: string;
  min: number;
  max: number;
  /** Takes decimals too. */
  fractional?: boolean;
  defaultValue?: number;
  /** With `onChange`, the form keeps the text. */
  value?: string;
  onChange?(text: string): void;
};

/** Holds its form back until `readNumber` finds a number within the limits. */
export function NumberField(props: Props): ReactNode {
  const { label, hint, min, max, fractional, defaultValue, value, onChange, ...rest } = props;
  const t = useTranslations("common");
  const input = useRef<HTMLInputElement>(null);
  const [own, setOwn] = useState(defaultValue?.toLocaleString("en", { maximumFractionDigits: 6 }) ?? "");
  const [refused, setRefused] = useState(false);
  const text = value ?? own;
  const number = readNumber(text);
  const fits =
    number === undefined ? !rest.required : number >= min && number <= max && (fractional || Number.isInteger(number));
  const fault = fits ? "" : t(fractional ? "number" : "wholeNumber", { min, max });

  useEffect(() => input.current?.setCustomValidity(fault), [fault]);

  return (
    <Field label={label} hint={hint} error={refused && fault}>
      <Input
        {...rest}
        ref={input}
        value={text}
        autoComplete="off"
        onChange={({ target }) => (onChange ?? setOwn)(target.value)}
        onInvalid={(event) => {
          event.preventDefault();
          event.currentTarget.focus();
          setRefused(true);
        }}
      />
    </Field>
  );
}
