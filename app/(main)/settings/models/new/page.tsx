import type { Metadata } from "next";
import { getTranslations } from "next-intl/server";
import type { ReactNode } from "react";
import { requireUser } from "@/app/_server/page";
import { metadataOf, SettingsPage } from "../../frame";
import { ProviderForm } from "../provider-form";

export function generateMetadata(): Promise<Metadata> {
  return metadataOf("models");
}

export default async function NewProviderPage(): Promise<ReactNode> {
  const { user } = await requireUser();
  const t = await getTranslations("settings.models");
  return (
    <SettingsPage within="models" title={t("add")}>
      <ProviderForm owner={user.owner} />
    </SettingsPage>
  );
}
