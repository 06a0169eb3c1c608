import type { Metadata } from "next";
import { getTranslations } from "next-intl/server";
import type { ReactNode } from "react";
import { load } from "@/app/_server/page";
import { DeleteButton } from "@/app/_ui/delete-button";
import { Page, PageHeader, Section } from "@/app/_ui/frame";
import { getAgent } from "@/lib/core/agents/agents";
import { getToolLists } from "@/lib/core/agents/tool-lists";
import { getProject } from "@/lib/features/projects/projects";
import { getProjectContents } from "@/lib/features/projects/removal";
import { loadToolNames } from "../../load";
import { Tools } from "../../settings/agents/tools";
import { deleteProjectAction } from "../actions";
import { getChoices } from "../choices";
import { ConversationsSection, FilesSection, MemoriesSection, type Pages, WorkSection } from "./sections";
import { SettingsForm } from "./settings-form";
import { StartButton } from "./start-button";

type Props = { params: Promise<{ id: string }>; searchParams: Promise<Pages> };

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  return { title: (await load(getProject, await params)).name };
}

export default async function ProjectPage({ params, searchParams }: Props): Promise<ReactNode> {
  const project = await load(getProject, await params);
  const { id, agentId } = project;
  const [t, pages, agent, choices, contents, tools, owners] = await Promise.all([
    getTranslations("projects"),
    searchParams,
    load(getAgent, { id: agentId }),
    load(getChoices, { agentId }),
    load(getProjectContents, { id }),
    loadToolNames(),
    load(getToolLists),
  ]);
  return (
    <Page>
      <PageHeader
        back={{ href: "/projects", label: t("title") }}
        title={<span className="wrap-anywhere">{project.name}</span>}
        description={t("with", { name: agent.name })}
        actions={<StartButton agentId={agentId} projectId={id} />}
      />
      <ConversationsSection project={project} pages={pages} />
      <WorkSection project={project} pages={pages} />
      <FilesSection project={project} pages={pages} />
      <MemoriesSection project={project} pages={pages} />
      <Section id="settings" title={t("settings.title")}>
        <SettingsForm key={id} project={project} agentLevel={agent.level} choices={choices} />
        <Tools tools={tools} owners={owners} agent={{ id: agentId, tools: agent.tools }} project={project} />
      </Section>
      <DeleteButton
        id={id}
        action={deleteProjectAction}
        label={t("delete")}
        warning={t("deleteWarning", contents)}
        listHref="/projects"
      />
    </Page>
  );
}
