import { getTranslations } from "next-intl/server";
import type { ReactNode } from "react";
import { load } from "@/app/_server/page";
import { Section } from "@/app/_ui/frame";
import { type Paged, Pager, readPage } from "@/app/_ui/pager";
import { List, Row } from "@/app/_ui/row";
import { StatusChip } from "@/app/_ui/status-chip";
import { Time } from "@/app/_ui/time";
import { pathOf } from "@/app/(main)/chat/[agentId]/shelf";
import { listWebConversations } from "@/lib/core/conversations/list";
import { listMemories } from "@/lib/features/memory/views";
import { listProjectFiles } from "@/lib/features/projects/files";
import type { Project } from "@/lib/features/projects/project";
import { listRules } from "@/lib/features/rules/views";
import { listTasks } from "@/lib/features/tasks/views";
import { AddForm } from "../../settings/memories/add-form";
import { Files } from "./files";

const LATEST_TASKS = 5;

/** The page of each list that the address asks for. */
export type Pages = Partial<Record<"conversations" | "files" | "memories", string | string[]>>;
type Props = { project: Project; pages: Pages };

async function More({
  project,
  list,
  of,
}: {
  project: Project;
  list: keyof Pages;
  of: Paged<unknown>;
}): Promise<ReactNode> {
  const t = await getTranslations("projects");
  const hrefOf = (page: number): string => `/projects/${project.id}?${list}=${page}#${list}`;
  return <Pager of={of} label={t(`${list}.title`)} ranked={list === "files"} hrefOf={hrefOf} />;
}

export async function ConversationsSection({ project, pages }: Props): Promise<ReactNode> {
  const t = await getTranslations("projects.conversations");
  const found = await readPage(pages.conversations, (paging) =>
    load(listWebConversations, { ...paging, projectId: project.id }),
  );
  return (
    <Section id="conversations" title={t("title")}>
      {found.items.length === 0 ? (
        <p className="text-sm text-muted">{t("empty")}</p>
      ) : (
        <List>
          {found.items.map(({ id, title, archived, activeAt }) => (
            <Row
              key={id}
              href={pathOf({ agentId: project.agentId, id })}
              title={<span className="wrap-anywhere">{title || t("untitled")}</span>}
              detail={archived && t("archived")}
              trailing={<Time at={activeAt} />}
            />
          ))}
        </List>
      )}
      <More project={project} list="conversations" of={found} />
    </Section>
  );
}

export async function WorkSection({ project: { id: projectId } }: Props): Promise<ReactNode> {
  const [t, tasks, rules] = await Promise.all([
    getTranslations("projects.work"),
    load(listTasks, { projectId, limit: LATEST_TASKS }),
    load(listRules, { projectId, state: "standing", limit: 200 }),
  ]);
  if (tasks.length + rules.length === 0) return null;
  return (
    <Section title={t("title")} description={t("lead")}>
      <List>
        {tasks.map(({ id, number, title, status }) => (
          <Row
            key={id}
            href={`/tasks/${id}`}
            title={title}
            detail={<StatusChip status={status} />}
            trailing={`#${number}`}
          />
        ))}
        {rules.map(({ id, number, title, state, description }) => (
          <Row
            key={id}
            href={`/rules/${id}`}
            title={title}
            detail={state === "paused" ? <StatusChip status={state} /> : description}
            trailing={`R${number}`}
          />
        ))}
      </List>
    </Section>
  );
}

export async function FilesSection({ project, pages }: Props): Promise<ReactNode> {
  const { id, agentId } = project;
  const found = await readPage(pages.files, (paging) => load(listProjectFiles, { ...paging, id }));
  return (
    <Files id={id} agentId={agentId} files={found.items}>
      <More project={project} list="files" of={found} />
    </Files>
  );
}

export async function MemoriesSection({ project, pages }: Props): Promise<ReactNode> {
  const t = await getTranslations("projects.memories");
  const found = await readPage(pages.memories, (paging) => load(listMemories, { ...paging, projectId: project.id }));
  return (
    <Section id="memories" title={t("title")} description={t("lead")}>
      {found.items.length > 0 && (
        <List>
          {found.items.map(({ id, label, text }) => (
            <Row
              key={id}
              href={`/settings/memories/${id}`}
              title={<span className="wrap-anywhere">{text}</span>}
              trailing={label}
            />
          ))}
        </List>
      )}
      <More project={project} list="memories" of={found} />
      <AddForm agents={[]} projectId={project.id} narrowed={found.page > 1} />
    </Section>
  );
}
