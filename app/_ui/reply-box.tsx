"use client";

import { ArrowUp } from "lucide-react";
import { useTranslations } from "next-intl";
import type { KeyboardEvent, ReactNode } from "react";
import { IconButton } from "./button";
import { Form } from "./form";
import { composing } from "./ime";

type Props = {
  label: string;
  placeholder: string;
  value: string;
  pending: boolean;
  onChange(value: string): void;
  onSend(): void;
};

/** One line that grows. Enter sends; Shift+Enter, and the Enter that ends an IME's composition, do not. */
export function ReplyBox({ label, placeholder, value, pending, onChange, onSend }: Props): ReactNode {
  const t = useTranslations("needs");
  const written = /\S/.test(value);

  function send(): void {
    if (written && !pending) onSend();
  }

  function sendOnEnter(event: KeyboardEvent): void {
    if (event.key !== "Enter" || event.shiftKey || composing(event.nativeEvent)) return;
    event.preventDefault();
    send();
  }

  return (
    <Form
      onSubmit={send}
      className="flex items-end rounded-[1.375rem] bg-raised shadow-lift outline-accent has-[textarea:focus-visible]:outline-2 desk:p-0.5"
    >
      <textarea
        rows={1}
        aria-label={label}
        placeholder={placeholder}
        value={value}
        readOnly={pending}
        enterKeyHint="send"
        onChange={(event) => onChange(event.target.value)}
        onKeyDown={sendOnEnter}
        className="field-sizing-content max-h-48 min-h-11 w-0 flex-1 resize-none py-2.5 ps-4 pe-2 text-base/6 outline-none desk:min-h-9 desk:py-1.5 desk:text-sm/6"
      />
      <IconButton
        type="submit"
        label={t("send")}
        variant={written ? "primary" : "ghost"}
        disabled={!written}
        pending={pending}
      >
        <ArrowUp />
      </IconButton>
    </Form>
  );
}
