import { Download } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { LinkButton } from "./button";

/** Buttons, then Export. They share the line of the header's back link, so the parent must be positioned. */
export function HeaderTools({ exportHref, children }: { exportHref: string; children: ReactNode }): ReactNode {
  const t = useTranslations("common");
  return (
    <div className="absolute -end-3.5 -top-4 flex h-11 items-center md:-top-11">
      {children}
      <LinkButton href={exportHref} variant="ghost" download>
        <Download />
        {t("export")}
      </LinkButton>
    </div>
  );
}
