import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Copyable } from "@/app/_ui/copyable";
import { Fold } from "@/app/_ui/fold";

/** How to point an MCP client at Errand. It opens when there is a new token to put in. */
export function Connect({ url, token }: { url: string; token?: string }): ReactNode {
  const t = useTranslations("callers");
  const errand = { type: "http", url, headers: { Authorization: `Bearer ${token ?? "<token>"}` } };
  return (
    <Fold summary={t("connect")} open={token !== undefined}>
      <div className="flex flex-col gap-1.5 pb-2 text-sm">
        <p className="text-muted">{t("how")}</p>
        <p className="text-muted">{t("trust")}</p>
        <p className="mt-2 font-medium">{t("address")}</p>
        <Copyable text={url} label={t("copyAddress")} />
        <p className="mt-2 font-medium">{t("config")}</p>
        <Copyable text={JSON.stringify({ mcpServers: { errand } }, null, 2)} label={t("copyConfig")} />
      </div>
    </Fold>
  );
}
