"use client";

import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Button, LinkButton } from "./_ui/button";
import { Solo } from "./_ui/frame";

export default function ErrorPage({ error }: { error: Error & { digest?: string } }): ReactNode {
  const t = useTranslations("common");
  return (
    <Solo title={t("error.title")} description={t("error.body")}>
      <div className="flex flex-wrap gap-2">
        <Button variant="primary" onClick={() => location.reload()}>
          {t("retry")}
        </Button>
        <LinkButton href="/" variant="ghost">
          {t("home")}
        </LinkButton>
      </div>
      {error.digest && <p className="text-xs text-muted">{t("error.reference", { digest: error.digest })}</p>}
    </Solo>
  );
}
