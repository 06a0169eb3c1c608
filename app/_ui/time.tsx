"use client";

import { useFormatter, useNow, useTranslations } from "next-intl";
import { type ReactNode, useSyncExternalStore } from "react";

const TICK = 30_000;
const MINUTE = 60_000;
const WEEK = 7 * 24 * 60 * MINUTE;

function everyTick(notify: () => void): () => void {
  const timer = setInterval(notify, TICK);
  return () => clearInterval(timer);
}

function lastTick(): number {
  return Math.floor(Date.now() / TICK) * TICK;
}

type Props = { at: Date | string; format?: "relative" | "absolute" | "clock"; className?: string };

/** An instant in the user's zone. It hydrates with the server's "now", then follows the browser's. */
export function Time({ at, format = "relative", className }: Props): ReactNode {
  const t = useTranslations("common");
  const formatter = useFormatter();
  const served = useNow().getTime();
  const now = useSyncExternalStore(everyTick, lastTick, () => served);
  const date = new Date(at);
  const distance = Math.abs(now - date.getTime());
  const full = formatter.dateTime(date, { dateStyle: "medium", timeStyle: "short" });

  function text(): string {
    if (format === "absolute") return full;
    if (format === "clock") return formatter.dateTime(date, { timeStyle: "short" });
    if (distance < MINUTE) return t("justNow");
    return distance < WEEK ? formatter.relativeTime(date, now) : formatter.dateTime(date, { dateStyle: "medium" });
  }

  // Node and browsers ship different locale data, down to the kind of space before "PM".
  return (
    <time dateTime={date.toISOString()} title={full} className={className} suppressHydrationWarning>
      {text()}
    </time>
  );
}
