import { MessagesSquare } from "lucide-react";
import { useRouter, useSearchParams } from "next/navigation";
import { useTranslations } from "next-intl";
import { type ReactNode, type RefObject, useEffect, useRef, useState } from "react";
import * as z from "zod/mini";
import { IconButton } from "@/app/_ui/button";
import { cx } from "@/app/_ui/cx";
import { Notice } from "@/app/_ui/notice";
import { useChord } from "@/app/_ui/shortcuts";
import { useAction } from "@/app/_ui/use-action";
import { type ComposerHandle, onTouchScreen } from "./composer";
import { openSideChatAction } from "./conversation-actions";
import { forgetDrafts, useStored } from "./draft";
import { type Side, SidePanel } from "./side-panel";
import type { Setting } from "./talk";

const Unfolded = z.boolean();

type Main = { agentId: string; conversationId?: string; talk: RefObject<ComposerHandle | null> };
type Parts = { button: ReactNode; problem: ReactNode; panel: ReactNode };

/** The side chat of a conversation: its button, and its panel once there is one. */
export function useSide({ agentId, conversationId, talk }: Main, stored: Side | null, setting: Setting): Parts {
  const t = useTranslations("workbench.side");
  const router = useRouter();
  const chord = useChord(";");
  const { userId } = setting;
  const [unfolded, setUnfolded] = useStored("side", { userId, id: conversationId ?? agentId }, Unfolded, false);
  // The refresh comes a moment after the deletion.
  const [deleted, setDeleted] = useState<string>();
  const opening = useAction(openSideChatAction);
  const button = useRef<HTMLButtonElement>(null);
  const sideTalk = useRef<ComposerHandle>(null);
  /** The person opened or folded it here, so the focus follows. A reload or another tab moves none. */
  const asked = useRef(false);
  const side = stored?.id === deleted ? null : stored;
  const open = unfolded && side !== null;

  useEffect(() => {
    if (!asked.current) return;
    asked.current = false;
    if (open) sideTalk.current?.add({});
    else if (onTouchScreen()) button.current?.focus();
    else talk.current?.add({});
  }, [open, talk]);

  // A notification's link asks for it, once.
  const linked = useSearchParams().has("side");
  useEffect(() => {
    if (!linked) return;
    setUnfolded(true);
    const address = new URL(location.href);
    address.searchParams.delete("side");
    router.replace(address.pathname + address.search, { scroll: false });
  }, [linked, setUnfolded, router]);

  function show(wanted: boolean): void {
    asked.current = true;
    setUnfolded(wanted);
  }

  async function toggle(): Promise<void> {
    show(!open);
    if (side) return;
    if ((await opening.run({ agentId, id: conversationId })).ok) router.refresh();
  }

  function forget(id: string): void {
    show(false);
    setDeleted(id);
    forgetDrafts({ userId, id });
  }

  return {
    button: (
      <IconButton
        ref={button}
        label={t(!open && side?.timeline.unreadId ? "unread" : "title")}
        title={`${t("title")} (${chord.shown})`}
        aria-expanded={open}
        aria-keyshortcuts={chord.name}
        data-command="side"
        pending={opening.pending}
        onClick={toggle}
        className="aria-expanded:bg-fill aria-expanded:text-ink"
      >
        <MessagesSquare />
        {side && !open && (
          <span
            className={cx(
              "absolute end-1.5 top-1.5 size-2 rounded-full desk:end-1 desk:top-1",
              side.timeline.turn || side.timeline.unreadId ? "bg-accent" : "bg-edge",
              side.timeline.turn && "motion-safe:animate-pulse",
            )}
          />
        )}
      </IconButton>
    ),
    problem: opening.error && !side && (
      <Notice tone="danger" className="mb-2">
        {opening.error}
      </Notice>
    ),
    panel: side && (
      <SidePanel
        key={side.id}
        ref={sideTalk}
        {...{ side, setting, open }}
        onFold={() => show(false)}
        onDeleted={() => forget(side.id)}
      />
    ),
  };
}
