import { ChevronLeft, ChevronRight, ListChecks } from "lucide-react";
import type { Metadata } from "next";
import { redirect } from "next/navigation";
import { getTranslations } from "next-intl/server";
import type { ReactNode } from "react";
import { z } from "zod";
import { load } from "@/app/_server/page";
import { LinkButton } from "@/app/_ui/button";
import { EmptyState } from "@/app/_ui/empty-state";
import { Page, PageHeader, Section } from "@/app/_ui/frame";
import { List, Row } from "@/app/_ui/row";
import { StatusChip } from "@/app/_ui/status-chip";
import { Time } from "@/app/_ui/time";
import { type Agent, listAgents } from "@/lib/core/agents/agents";
import { listTasks, type Task } from "@/lib/features/tasks/views";
import { Cost } from "./cost";

const MOST_OPEN = 200;
const PAGE_SIZE = 25;
const PageNumber = z.coerce.number().int().min(1).max(1_000_000).catch(1);

export async function generateMetadata(): Promise<Metadata> {
  return { title: (await getTranslations("common.nav"))("tasks") };
}

function Tasks({ title, tasks, agents }: { title: string; tasks: Task[]; agents: Agent[] }): ReactNode {
  if (tasks.length === 0) return null;
  return (
    <Section title={title}>
      <List>
        {tasks.map((task) => (
          <Row
            key={task.id}
            href={`/tasks/${task.id}`}
            title={task.title}
            detail={
              <>
                <StatusChip status={task.status} />
                <span>#{task.number}</span>
                {agents.length > 1 && <span>{agents.find(({ id }) => id === task.agentId)?.name}</span>}
                <Cost task={task} />
                {task.open && task.progress && <span className="mt-0.5 w-full truncate">{task.progress}</span>}
              </>
            }
            trailing={<Time at={task.endedAt ?? task.createdAt} />}
          />
        ))}
      </List>
    </Section>
  );
}

type Props = { searchParams: Promise<{ page?: string }> };

export default async function TasksPage({ searchParams }: Props): Promise<ReactNode> {
  const t = await getTranslations();
  const page = PageNumber.parse((await searchParams).page);
  const agents = await load(listAgents);
  const started = page === 1 ? await load(listTasks, { state: "open", limit: MOST_OPEN }) : [];
  const ended = await load(listTasks, { state: "ended", limit: PAGE_SIZE + 1, offset: (page - 1) * PAGE_SIZE });
  if (page > 1 && ended.length === 0) redirect("/tasks");
  // A task that ended between the two reads is in both.
  const open = started.filter((task) => !ended.some(({ id }) => id === task.id));
  const hasOlder = ended.length > PAGE_SIZE;

  return (
    <Page>
      <PageHeader title={t("common.nav.tasks")} />
      {open.length + ended.length === 0 && (
        <EmptyState icon={<ListChecks />} title={t("tasks.list.empty")}>
          {t("tasks.list.emptyHint")}
        </EmptyState>
      )}
      <Tasks title={t("tasks.list.open")} tasks={open} agents={agents} />
      <Tasks title={t("tasks.list.ended")} tasks={ended.slice(0, PAGE_SIZE)} agents={agents} />
      {(page > 1 || hasOlder) && (
        <nav aria-label={t("tasks.list.pages")} className="-mx-3.5 -mt-4 flex">
          {page > 1 && (
            <LinkButton href={`/tasks?page=${page - 1}`} variant="ghost">
              <ChevronLeft />
              {t("tasks.list.newer")}
            </LinkButton>
          )}
          {hasOlder && (
            <LinkButton href={`/tasks?page=${page + 1}`} variant="ghost" className="ms-auto">
              {t("tasks.list.older")}
              <ChevronRight />
            </LinkButton>
          )}
        </nav>
      )}
    </Page>
  );
}
