import { ChevronRight } from "lucide-react";
import type { Metadata } from "next";
import { getTranslations } from "next-intl/server";
import type { ReactNode } from "react";
import { load, requireUser } from "@/app/_server/page";
import { Avatar } from "@/app/_ui/avatar";
import { List, Row } from "@/app/_ui/row";
import { loadAgents, loadProviders, loadToolNames } from "@/app/(main)/load";
import { getToolLists } from "@/lib/core/agents/tool-lists";
import { getInstructions } from "@/lib/features/projects/instructions";
import { AddLink } from "../add-link";
import { metadataOf, SettingsPage } from "../frame";
import { Instructions } from "./instructions";
import { Tools } from "./tools";

export function generateMetadata(): Promise<Metadata> {
  return metadataOf("agents");
}

export default async function AgentsPage(): Promise<ReactNode> {
  const { user } = await requireUser();
  const t = await getTranslations("settings.agents");
  const [agents, [usual]] = await Promise.all([loadAgents(), loadProviders()]);
  return (
    <SettingsPage title={t("title")} description={t("lead")}>
      <List>
        {agents.map(({ id, name, model, level, backgroundPaused }) => (
          <Row
            key={id}
            href={`/settings/agents/${id}`}
            title={name}
            leading={<Avatar name={name} />}
            detail={[(model ?? usual?.model)?.name, t(`levels.${level}`), backgroundPaused && t("paused")]
              .filter(Boolean)
              .join(" · ")}
            trailing={<ChevronRight className="size-4" />}
          />
        ))}
      </List>
      <AddLink href="/settings/new-agent">{t("add")}</AddLink>
      <Instructions {...(await load(getInstructions))} />
      {user.owner && <Tools tools={await loadToolNames()} owners={await load(getToolLists)} />}
    </SettingsPage>
  );
}
