import type { Metadata } from "next";
import { getTranslations } from "next-intl/server";
import type { ReactNode } from "react";
import { requireUser } from "@/app/_server/page";
import { loadProviders } from "@/app/(main)/load";
import { AgentForm } from "../agents/agent-form";
import { metadataOf, SettingsPage } from "../frame";

export function generateMetadata(): Promise<Metadata> {
  return metadataOf("agents");
}

/** Not at agents/new, since "new" may be an agent's id. */
export default async function NewAgentPage(): Promise<ReactNode> {
  const { user } = await requireUser();
  const t = await getTranslations("settings.agents");
  return (
    <SettingsPage within="agents" title={t("add")}>
      <AgentForm providers={await loadProviders()} owner={user.owner} />
    </SettingsPage>
  );
}
