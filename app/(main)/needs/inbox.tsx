"use client";

import { ChevronRight, Inbox as InboxIcon } from "lucide-react";
import Link from "next/link";
import { useTranslations } from "next-intl";
import { type ReactNode, useRef } from "react";
import { EmptyState } from "@/app/_ui/empty-state";
import { NeedCard } from "@/app/_ui/need";
import { Time } from "@/app/_ui/time";
import type { Need } from "@/lib/core/needs/needs";
import { useSeen } from "./use-seen";

function Subject({ need: { id, title, taskId, ruleId, createdAt } }: { need: Need }): ReactNode {
  const href = taskId ? `/tasks/${taskId}` : ruleId && `/rules/${ruleId}`;
  return (
    <div className="flex min-h-11 items-center justify-between gap-4 text-xs text-muted desk:min-h-7">
      <h2 id={`need-${id}`} className="min-w-0 font-medium">
        {href ? (
          <Link
            href={href}
            prefetch={false}
            className="flex min-h-11 items-center gap-0.5 rounded-md hover:text-ink desk:min-h-7"
          >
            <span className="truncate">{title}</span>
            <ChevronRight className="size-3.5 shrink-0" />
          </Link>
        ) : (
          title
        )}
      </h2>
      <Time at={createdAt} className="shrink-0" />
    </div>
  );
}

export function Inbox({ needs }: { needs: Need[] }): ReactNode {
  const t = useTranslations("needs");
  const rows = useSeen(needs);
  const list = useRef<HTMLUListElement>(null);

  // The row takes the focus, not its first button, so that a second Enter answers nothing unread.
  function focusAfter(answered: number): void {
    const others = rows.flatMap(({ state }, index) => (state === "open" && index !== answered ? [index] : []));
    const next = list.current?.children[others.find((index) => index > answered) ?? others[0] ?? answered];
    if (next instanceof HTMLElement) next.focus({ preventScroll: !document.activeElement?.matches(":focus-visible") });
  }

  return (
    <div className="-mt-7">
      <ul ref={list} className="divide-y">
        {rows.map((need, index) => (
          <li key={need.id} tabIndex={-1} aria-labelledby={`need-${need.id}`} className="pt-3 pb-6 desk:pt-5">
            <Subject need={need} />
            <NeedCard need={need} keepsHeight={needs.length > 0} onAnswered={() => focusAfter(index)} />
          </li>
        ))}
      </ul>
      {needs.length === 0 && <EmptyState icon={<InboxIcon />} title={t("empty")} />}
    </div>
  );
}
