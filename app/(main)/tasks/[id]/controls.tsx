"use client";

import { RotateCw, Square } from "lucide-react";
import { useTranslations } from "next-intl";
import { type ReactNode, useRef, useState } from "react";
import { Button } from "@/app/_ui/button";
import { cx } from "@/app/_ui/cx";
import { HeaderTools } from "@/app/_ui/header-tools";
import { newKey } from "@/app/_ui/new-key";
import { Notice } from "@/app/_ui/notice";
import { ReplyBox } from "@/app/_ui/reply-box";
import { useAction } from "@/app/_ui/use-action";
import { continueTaskAction, retryTaskAction, stopTaskAction } from "./actions";

const MOVES = {
  stop: { action: stopTaskAction, icon: <Square className="scale-75 fill-current" /> },
  retry: { action: retryTaskAction, icon: <RotateCw /> },
};

export type Move = keyof typeof MOVES;

export function Controls({ id, move }: { id: string; move: Move | null }): ReactNode {
  const t = useTranslations("tasks");
  const { run, pending, error } = useAction((chosen: Move) => MOVES[chosen].action({ id }));
  return (
    <>
      <HeaderTools exportHref={`/api/v1/tasks/${id}/export`}>
        {move && (
          <Button variant="ghost" pending={pending} onClick={() => run(move)}>
            {MOVES[move].icon}
            {t(move)}
          </Button>
        )}
      </HeaderTools>
      {error && move && (
        <Notice tone="danger" className="mt-4">
          {error}
        </Notice>
      )}
    </>
  );
}

/** While the task is `asking` for words, the need's own box is enough, unless this one is in use. */
export function Continue({ id, open, asking }: { id: string; open: boolean; asking: boolean }): ReactNode {
  const t = useTranslations("tasks.continue");
  const { run, pending, error } = useAction(continueTaskAction);
  const [draft, setDraft] = useState("");
  const last = useRef<{ id: string; content: string; key: string } | null>(null);

  async function send(): Promise<void> {
    // The same words keep their key, since a try that seemed to fail may have arrived.
    if (last.current?.content !== draft) last.current = { id, content: draft, key: newKey() };
    if (!(await run(last.current)).ok) return;
    last.current = null;
    setDraft("");
  }

  return (
    <div className={cx("flex flex-col gap-3", asking && !draft && "not-focus-within:hidden")}>
      <ReplyBox
        label={t("label")}
        placeholder={t(open ? "open" : "ended")}
        value={draft}
        pending={pending}
        onChange={setDraft}
        onSend={send}
      />
      {error && <Notice tone="danger">{error}</Notice>}
    </div>
  );
}
