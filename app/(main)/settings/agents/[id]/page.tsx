import type { Metadata } from "next";
import { notFound } from "next/navigation";
import { getTranslations } from "next-intl/server";
import type { ReactNode } from "react";
import { requireUser } from "@/app/_server/page";
import { DeleteButton } from "@/app/_ui/delete-button";
import { loadAgents, loadProviders } from "@/app/(main)/load";
import { deleteAgentAction } from "../../actions";
import { metadataOf, SettingsPage } from "../../frame";
import { AgentForm } from "../agent-form";
import { PauseSwitch } from "../pause-switch";

export function generateMetadata(): Promise<Metadata> {
  return metadataOf("agents");
}

export default async function AgentPage({ params }: { params: Promise<{ id: string }> }): Promise<ReactNode> {
  const { user } = await requireUser();
  const { id } = await params;
  const [agents, providers] = await Promise.all([loadAgents(), loadProviders()]);
  const agent = agents.find((each) => each.id === id) ?? notFound();
  const t = await getTranslations("settings.agents");
  return (
    <SettingsPage within="agents" title={agent.name}>
      <PauseSwitch id={id} paused={agent.backgroundPaused} />
      <AgentForm agent={agent} providers={providers} owner={user.owner} />
      {agents.length > 1 && (
        <DeleteButton
          id={id}
          action={deleteAgentAction}
          label={t("delete")}
          warning={t("deleteWarning", { name: agent.name })}
          listHref="/settings/agents"
        />
      )}
    </SettingsPage>
  );
}
