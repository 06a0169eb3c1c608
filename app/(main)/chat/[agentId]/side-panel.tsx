import { ChevronDown, PanelRightClose, X } from "lucide-react";
import { useTranslations } from "next-intl";
import { type ReactNode, type Ref, useEffect, useEffectEvent, useLayoutEffect, useRef, useState } from "react";
import { IconButton } from "@/app/_ui/button";
import { Confirm } from "@/app/_ui/confirm";
import { composing } from "@/app/_ui/ime";
import { Notice } from "@/app/_ui/notice";
import { useAction } from "@/app/_ui/use-action";
import type { Timeline } from "@/lib/features/chat/timeline";
import type { ComposerHandle } from "./composer";
import { deleteConversationAction } from "./conversation-actions";
import { type Setting, Talk } from "./talk";

/** Tailwind's `lg`: from here the panel is a column. */
const WIDE = "(width >= 64rem)";

export type Side = { id: string; timeline: Timeline; reach?: string };

type Props = {
  side: Side;
  setting: Setting;
  open: boolean;
  onFold(): void;
  onDeleted(): void;
  ref: Ref<ComposerHandle>;
};

function Welcome(): ReactNode {
  const t = useTranslations("workbench.side");
  return (
    <div className="my-auto pb-10 text-center">
      <p className="font-medium">{t("empty")}</p>
      <p className="mx-auto mt-1 max-w-64 text-sm text-pretty text-muted">{t("lead")}</p>
    </div>
  );
}

/** A column beside the conversation, or a sheet over it. Folded, it stays in the page, and goes on sending. */
export function SidePanel({ side, setting, open, onFold, onDeleted, ref }: Props): ReactNode {
  const t = useTranslations();
  const dialog = useRef<HTMLDialogElement>(null);
  const closer = useRef<HTMLButtonElement>(null);
  const [confirming, setConfirming] = useState(false);
  const closing = useAction(deleteConversationAction);
  if (confirming && !open) setConfirming(false);

  useLayoutEffect(() => {
    const box = dialog.current;
    if (!box || !open) return;
    const wide = matchMedia(WIDE);
    const show = (): void => {
      box.close();
      // Unlike `show()`, this leaves the focus where it is.
      if (wide.matches) box.open = true;
      else box.showModal();
    };
    show();
    wide.addEventListener("change", show);
    return () => {
      wide.removeEventListener("change", show);
      box.close();
    };
  }, [open]);

  function keep(): void {
    setConfirming(false);
    closer.current?.focus();
  }

  const pressed = useEffectEvent((event: KeyboardEvent) => {
    if (!open || event.key !== "Escape" || event.defaultPrevented) return;
    if ([...document.querySelectorAll("dialog[open], :popover-open")].some((each) => each !== dialog.current)) return;
    // The browser would close a sheet even for an input method's Esc.
    event.preventDefault();
    if (composing(event)) return;
    if (confirming) keep();
    else onFold();
  });

  useEffect(() => {
    const listening = new AbortController();
    addEventListener("keydown", (event) => pressed(event), { signal: listening.signal });
    return () => listening.abort();
  }, []);

  async function remove(): Promise<void> {
    const result = await closing.run({ id: side.id });
    if (result.ok || result.code === "not_found") onDeleted();
  }

  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: the click is on the backdrop, and Esc is heard on the window
    <dialog
      ref={dialog}
      data-side
      aria-label={t("workbench.side.title")}
      onClose={({ target, currentTarget }) => target === currentTarget && open && !currentTarget.open && onFold()}
      onClick={({ target, currentTarget }) => target === currentTarget && currentTarget.matches(":modal") && onFold()}
      className="max-h-none max-w-none animate-appear overflow-visible bg-canvas text-ink backdrop:bg-[rgb(0_0_0/0.35)] open:flex max-lg:[--gap:max(2rem,env(safe-area-inset-top))] max-lg:mt-[calc(var(--visible-top,0px)+var(--gap))] max-lg:h-[calc(var(--visible-height,100dvh)-var(--gap))] max-lg:w-full max-lg:rounded-t-3xl max-lg:shadow-float lg:static lg:h-auto lg:w-[clamp(22rem,30vw,32rem)] lg:shrink-0 lg:border-s"
    >
      <div className="flex min-w-0 flex-1 flex-col max-lg:not-in-data-keyboard:pb-[max(0.375rem,env(safe-area-inset-bottom))]">
        <div className="flex h-14 shrink-0 items-center ps-5 pe-2">
          <h2 className="flex-1 truncate font-semibold">{t("workbench.side.title")}</h2>
          <IconButton label={t("workbench.side.fold")} onClick={onFold}>
            <ChevronDown className="lg:hidden" />
            <PanelRightClose className="max-lg:hidden" />
          </IconButton>
          <IconButton ref={closer} label={t("workbench.side.close")} onClick={() => setConfirming(true)}>
            <X />
          </IconButton>
        </div>
        {confirming && (
          <div className="flex shrink-0 flex-col gap-2 px-3 pb-2">
            <Confirm label={t("common.delete")} pending={closing.pending} onConfirm={remove} onCancel={keep}>
              {t("workbench.side.confirm")}
            </Confirm>
            {closing.error && <Notice tone="danger">{closing.error}</Notice>}
          </div>
        )}
        <Talk
          ref={ref}
          {...setting}
          side
          timeline={side.timeline}
          conversationId={side.id}
          reach={side.reach}
          welcome={<Welcome />}
        />
      </div>
    </dialog>
  );
}
