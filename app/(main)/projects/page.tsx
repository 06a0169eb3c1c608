import { ChevronRight, FolderClosed } from "lucide-react";
import type { Metadata } from "next";
import { getTranslations } from "next-intl/server";
import type { ReactNode } from "react";
import { load } from "@/app/_server/page";
import { EmptyState } from "@/app/_ui/empty-state";
import { Page, PageHeader } from "@/app/_ui/frame";
import { List, Row } from "@/app/_ui/row";
import { listProjects } from "@/lib/features/projects/projects";
import { loadAgents } from "../load";
import { NewProject } from "./new-project";

export async function generateMetadata(): Promise<Metadata> {
  return { title: (await getTranslations("projects"))("title") };
}

export default async function ProjectsPage(): Promise<ReactNode> {
  const [t, agents, projects] = await Promise.all([
    getTranslations(),
    loadAgents(),
    load(listProjects, { limit: 200 }),
  ]);
  return (
    <Page>
      <PageHeader title={t("projects.title")} description={t("projects.lead")} />
      <NewProject agents={agents} />
      {projects.length === 0 ? (
        <EmptyState icon={<FolderClosed />} title={t("projects.empty")}>
          {t("projects.emptyHint")}
        </EmptyState>
      ) : (
        <List>
          {projects.map(({ id, name, agentId, level, model }) => (
            <Row
              key={id}
              href={`/projects/${id}`}
              title={<span className="wrap-anywhere">{name}</span>}
              leading={<FolderClosed className="size-4.5" />}
              detail={[
                agents.length > 1 && agents.find((agent) => agent.id === agentId)?.name,
                model?.name,
                level && t(`settings.agents.levels.${level}`),
              ]
                .filter(Boolean)
                .join(" · ")}
              trailing={<ChevronRight className="size-4" />}
            />
          ))}
        </List>
      )}
    </Page>
  );
}
