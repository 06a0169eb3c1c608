"use client";

import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { Button } from "@/app/_ui/button";
import { Notice } from "@/app/_ui/notice";
import { useAction } from "@/app/_ui/use-action";
import { checkNetworkAction } from "../actions";

export function NetworkCheck({ url }: { url: string | null }): ReactNode {
  const t = useTranslations("settings.network");
  const { run, pending, error } = useAction(checkNetworkAction);
  const [verdict, setVerdict] = useState<"detected" | "notDetected" | null>(null);

  async function check(): Promise<void> {
    setVerdict(null);
    const result = await run({ url });
    if (result.ok) setVerdict(result.value.fakeIpDetected ? "detected" : "notDetected");
  }

  return (
    <>
      <Button pending={pending} onClick={check} className="self-start">
        {t("check")}
      </Button>
      {verdict && <Notice>{t(verdict)}</Notice>}
      {error && <Notice tone="danger">{error}</Notice>}
    </>
  );
}
