"use client";

import { Check, CircleAlert, Copy } from "lucide-react";
import { useTranslations } from "next-intl";
import { type ReactNode, useEffect, useState } from "react";
import { IconButton } from "./button";

const ICONS = {
  copy: <Copy />,
  copied: <Check className="text-accent" />,
  copyFailed: <CircleAlert className="text-danger" />,
};

/** A server on the home network is plain http, where browsers withhold the clipboard API. */
function copyBySelection(text: string): boolean {
  const focused = document.activeElement;
  const area = Object.assign(document.createElement("textarea"), {
    value: text,
    readOnly: true,
    className: "fixed top-0 opacity-0",
  });
  document.body.append(area);
  area.select();
  const copied = document.execCommand("copy");
  area.remove();
  if (focused instanceof HTMLElement) focused.focus();
  return copied;
}

export function CopyButton({ text, label }: { text: string; label?: string }): ReactNode {
  const t = useTranslations("common");
  const [state, setState] = useState<keyof typeof ICONS>("copy");

  useEffect(() => {
    if (state === "copy") return;
    const timer = setTimeout(() => setState("copy"), 2000);
    return () => clearTimeout(timer);
  }, [state]);

  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(text);
      setState("copied");
    } catch {
      setState(copyBySelection(text) ? "copied" : "copyFailed");
    }
  }

  return (
    <IconButton label={state === "copy" && label ? label : t(state)} onClick={copy} aria-live="polite">
      {ICONS[state]}
    </IconButton>
  );
}
