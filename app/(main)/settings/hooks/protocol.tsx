import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Fold } from "@/app/_ui/fold";
import { withCode } from "@/app/_ui/with-code";

export function Protocol(): ReactNode {
  const t = useTranslations("hooks.protocol");
  const rows = [
    [t("pass"), t("nothing")],
    [t("block"), '`{"block": "…"}`'],
    [t("note"), '`{"note": "…"}`'],
  ];
  return (
    <Fold summary={t("title")} className="-my-2">
      <dl className="grid grid-cols-[auto_1fr] gap-x-6 gap-y-1.5 text-sm">
        {rows.map(([meaning, reply = ""]) => (
          <div key={meaning} className="contents">
            <dt className="text-muted">{meaning}</dt>
            <dd>{withCode(reply)}</dd>
          </div>
        ))}
      </dl>
      <p className="py-2 text-xs text-muted">{t("more")}</p>
    </Fold>
  );
}
