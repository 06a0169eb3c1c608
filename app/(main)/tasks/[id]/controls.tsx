"use client";

import { Download, RotateCw, Square } from "lucide-react";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { Button, LinkButton } from "@/app/_ui/button";
import { Notice } from "@/app/_ui/notice";
import { ReplyBox } from "@/app/_ui/reply-box";
import { useAction } from "@/app/_ui/use-action";
import { continueTaskAction, retryTaskAction, stopTaskAction } from "./actions";

const MOVES = {
  stop: { action: stopTaskAction, icon: <Square className="scale-75 fill-current" /> },
  retry: { action: retryTaskAction, icon: <RotateCw /> },
};

export type Move = keyof typeof MOVES;

function MoveButton({ id, move }: { id: string; move: Move }): ReactNode {
  const t = useTranslations("tasks");
  const { run, pending, error } = useAction(MOVES[move].action);
  return (
    <>
      <Button pending={pending} onClick={() => run({ id })}>
        {MOVES[move].icon}
        {t(move)}
      </Button>
      {error && (
        <Notice tone="danger" className="order-last w-full">
          {error}
        </Notice>
      )}
    </>
  );
}

export function Controls({ id, move }: { id: string; move: Move | null }): ReactNode {
  const t = useTranslations("tasks");
  return (
    <div className="flex flex-wrap items-center gap-2">
      {move && <MoveButton key={move} id={id} move={move} />}
      <LinkButton href={`/api/v1/tasks/${id}/export`} download>
        <Download />
        {t("export")}
      </LinkButton>
    </div>
  );
}

export function Continue({ id, open }: { id: string; open: boolean }): ReactNode {
  const t = useTranslations("tasks.continue");
  const { run, pending, error } = useAction(continueTaskAction);
  const [draft, setDraft] = useState("");

  async function send(): Promise<void> {
    if ((await run({ id, content: draft })).ok) setDraft("");
  }

  return (
    <div className="flex flex-col gap-3">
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
