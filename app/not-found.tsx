import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { LinkButton } from "./_ui/button";
import { Solo } from "./_ui/frame";

export default function NotFound(): ReactNode {
  const t = useTranslations("common");
  return (
    <Solo title={t("notFound.title")} description={t("notFound.body")}>
      <LinkButton href="/" className="self-start">
        {t("home")}
      </LinkButton>
    </Solo>
  );
}
