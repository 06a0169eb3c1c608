import type { Metadata } from "next";
import { getTranslations } from "next-intl/server";
import type { ReactNode } from "react";
import { load } from "@/app/_server/page";
import { listSecrets } from "@/lib/features/web/secrets";
import { metadataOf, SettingsPage } from "../frame";
import { Secrets } from "./secrets";

export function generateMetadata(): Promise<Metadata> {
  return metadataOf("secrets");
}

export default async function SecretsPage(): Promise<ReactNode> {
  const secrets = await load(listSecrets);
  const t = await getTranslations("settings.secrets");
  const lead = t.rich("lead", { example: () => <code className="font-mono text-xs">{"{{secret:NAME}}"}</code> });
  return (
    <SettingsPage title={t("title")} description={lead}>
      <Secrets secrets={secrets} />
    </SettingsPage>
  );
}
