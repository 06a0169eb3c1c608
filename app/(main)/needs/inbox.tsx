"use client";

import { ChevronRight, Inbox as InboxIcon } from "lucide-react";
import Link from "next/link";
import { useTranslations } from "next-intl";
import { type ReactNode, useRef } from "react";
import { EmptyState } from "@/app/_ui/empty-state";
import { Key } from "@/app/_ui/key";
import { NeedCard } from "@/app/_ui/need";
import { Time } from "@/app/_ui/time";
import type { Need } from "@/lib/core/needs/needs";
import { useKeys } from "./use-keys";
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
  const t = useTranslations();
  const rows = useSeen(needs);
  const list = useRef<HTMLUListElement>(null);

  const focusAfter = useKeys(list);

  return (
    <div className="-mt-7">
      <ul ref={list} className="divide-y">
        {rows.map((need) => (
          <li
            key={need.id}
            tabIndex={-1}
            aria-labelledby={`need-${need.id}`}
            data-id={need.id}
            data-kind={need.kind}
            className="relative pt-3 pb-6 outline-none after:pointer-events-none after:absolute after:-inset-x-3 after:inset-y-1.5 after:rounded-2xl after:outline-accent focus-visible:after:outline-2 focus-visible:after:outline-solid desk:pt-5"
          >
            <Subject need={need} />
            <NeedCard need={need} keepsHeight={needs.length > 0} onAnswered={() => focusAfter(need.id)} />
          </li>
        ))}
      </ul>
      {needs.length > 0 && (
        <p className="mt-2 hidden text-xs text-muted desk:block">
          {t.rich("workbench.inboxKeys", { key: (name) => <Key>{name}</Key> })}
        </p>
      )}
      {needs.length === 0 && <EmptyState icon={<InboxIcon />} title={t("needs.empty")} />}
    </div>
  );
}
