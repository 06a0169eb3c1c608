"use client";

import { Plus } from "lucide-react";
import { useRouter } from "next/navigation";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Button } from "@/app/_ui/button";
import { Notice } from "@/app/_ui/notice";
import { useAction } from "@/app/_ui/use-action";
import { pathOf } from "@/app/(main)/chat/[agentId]/shelf";
import { startConversationAction } from "../../chat/[agentId]/conversation-actions";

export function StartButton(place: { agentId: string; projectId: string }): ReactNode {
  const t = useTranslations("projects.conversations");
  const router = useRouter();
  const { run, pending, error } = useAction(startConversationAction);

  async function start(): Promise<void> {
    const started = await run({ ...place });
    if (started.ok) router.push(pathOf(started.value));
  }

  return (
    <>
      <Button variant="primary" pending={pending} onClick={start}>
        <Plus />
        {t("new")}
      </Button>
      {error && <Notice tone="danger">{error}</Notice>}
    </>
  );
}
