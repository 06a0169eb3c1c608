"use client";

import { useTranslations } from "next-intl";
import { type ComponentProps, type ReactNode, useId } from "react";
import { Field, Input } from "./field";

const IN_SIGHT = 3;

type Props = Pick<ComponentProps<"input">, "name" | "disabled" | "onFocus"> & {
  label: string;
  value: string;
  suggestions: string[];
  onChange(name: string): void;
};

/** A browser lists only the suggestions that match what is typed, so the first few also stand below the field. */
export function ModelNameField({ label, suggestions, onChange, ...rest }: Props): ReactNode {
  const t = useTranslations("settings.provider");
  const listId = useId();
  const others = suggestions
    .slice(0, IN_SIGHT)
    .filter((name) => name !== rest.value && !rest.disabled)
    .map((name) => (
      <button
        key={name}
        type="button"
        onClick={() => onChange(name)}
        className="-my-2.5 min-h-11 truncate rounded-md underline decoration-line underline-offset-4 hover:text-ink desk:my-0 desk:min-h-6"
      >
        {name}
      </button>
    ));
  const hint = others.length > 0 && (
    <span className="flex flex-wrap items-center gap-x-3 gap-y-5 desk:gap-y-0">
      {t(rest.value ? "or" : "try")}
      {others}
    </span>
  );
  return (
    <Field label={label} hint={hint}>
      <Input
        {...rest}
        required
        list={listId}
        maxLength={200}
        autoComplete="off"
        autoCapitalize="none"
        spellCheck={false}
        onChange={({ target }) => onChange(target.value)}
      />
      <datalist id={listId}>
        {suggestions.map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
    </Field>
  );
}
