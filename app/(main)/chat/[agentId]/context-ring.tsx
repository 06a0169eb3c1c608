import { useTranslations } from "next-intl";
import { type KeyboardEvent, type ReactNode, useEffect, useId, useRef, useState } from "react";
import { IconButton } from "@/app/_ui/button";
import { cx } from "@/app/_ui/cx";
import { Notice } from "@/app/_ui/notice";
import { useFetched } from "@/app/_ui/use-fetched";
import type { Context } from "@/lib/features/chat/context";
import type { Timeline } from "@/lib/features/chat/timeline";
import { Breakdown, Compact } from "./context-panel";

/** A turn's steps come in bursts, and the ring can wait for the last. */
const REST_MS = 300;
const NEARLY_FULL = 0.85;

function Ring({ share }: { share: number }): ReactNode {
  const circle = { cx: 10, cy: 10, r: 8, fill: "none", strokeWidth: 3 };
  return (
    <svg viewBox="0 0 20 20" aria-hidden="true" className="-rotate-90">
      <circle {...circle} className="stroke-edge/35" />
      <circle
        {...circle}
        pathLength={1}
        strokeDasharray={`${share} 1`}
        className={cx("transition-[stroke-dasharray]", share < NEARLY_FULL ? "stroke-accent" : "stroke-warn")}
      />
    </svg>
  );
}

/** How full the conversation's context is. It reads its own figures, so the page never waits for them. */
export function ContextRing({ timeline: { conversationId: id, items, latest } }: { timeline: Timeline }): ReactNode {
  const t = useTranslations("context");
  const panelId = useId();
  const root = useRef<HTMLDivElement>(null);
  const button = useRef<HTMLButtonElement>(null);
  const [open, setOpen] = useState(false);
  const version = [items.at(-1)?.id, latest?.id, latest?.state, open].join();
  const { value: context, error } = useFetched<Context>(
    id && `/conversations/${id}/context`,
    version,
    open ? 0 : REST_MS,
  );
  const share = context?.limit ? Math.min(context.used / context.limit, 1) : null;

  useEffect(() => {
    if (!open) return;
    const leave = ({ target }: Event): void => {
      if (target instanceof Node && !root.current?.contains(target)) setOpen(false);
    };
    const listening = new AbortController();
    for (const type of ["pointerdown", "focusin"]) document.addEventListener(type, leave, listening);
    return () => listening.abort();
  }, [open]);

  function close(): void {
    setOpen(false);
    button.current?.focus();
  }

  function pressed(event: KeyboardEvent): void {
    if (!open || event.key !== "Escape") return;
    event.preventDefault();
    close();
  }

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it only hears Esc from the controls inside
    <div ref={root} onKeyDown={pressed} className="ms-auto flex shrink-0">
      <IconButton
        ref={button}
        label={share === null ? t("title") : t("ring", { share })}
        aria-expanded={open}
        aria-controls={open ? panelId : undefined}
        onClick={({ currentTarget }) => {
          // Safari gives a pressed button no focus, and Esc would not arrive.
          currentTarget.focus();
          setOpen(!open);
        }}
      >
        <Ring share={share ?? 0} />
      </IconButton>
      {open && (
        <section
          id={panelId}
          aria-label={t("title")}
          // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
          tabIndex={0}
          className="absolute end-0 bottom-full z-10 mb-2 flex max-h-[min(34rem,calc(100dvh-15rem))] w-full max-w-sm animate-appear flex-col gap-3 overflow-y-auto overscroll-contain rounded-2xl bg-raised p-4 shadow-float"
        >
          <div className="flex flex-wrap items-baseline justify-between gap-x-4">
            <h2 className="text-sm font-medium">{t("title")}</h2>
            {context && (
              <p className="text-xs text-muted tabular-nums">
                {t(context.limit ? "used" : "usedAlone", { used: context.used, limit: context.limit ?? 0 })}
              </p>
            )}
          </div>
          {error && <Notice tone="danger">{error}</Notice>}
          {!context && !error && <p className="text-sm text-muted">{t(id ? "loading" : "unused")}</p>}
          {context && <Breakdown context={context} />}
          {context && id && <Compact id={id} context={context} onCompacted={close} />}
        </section>
      )}
    </div>
  );
}
