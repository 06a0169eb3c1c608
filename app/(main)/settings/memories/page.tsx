import type { Metadata } from "next";
import { getTranslations } from "next-intl/server";
import type { ReactNode } from "react";
import { load } from "@/app/_server/page";
import { Pager, readPage } from "@/app/_ui/pager";
import { List, Row } from "@/app/_ui/row";
import { askedWords, SearchBox } from "@/app/_ui/search-box";
import { Time } from "@/app/_ui/time";
import { loadAgents, loadProviders } from "@/app/(main)/load";
import { listGleanings } from "@/lib/features/memory/automatic/log";
import { getMemorySettings } from "@/lib/features/memory/automatic/settings";
import { listConflicts, listMemories } from "@/lib/features/memory/views";
import { listProjects } from "@/lib/features/projects/projects";
import { metadataOf, SettingsPage } from "../frame";
import { AddForm } from "./add-form";
import { Automatic } from "./automatic";
import { Conflicts } from "./conflicts";

const HERE = "/settings/memories";

export function generateMetadata(): Promise<Metadata> {
  return metadataOf("memories");
}

type Props = { searchParams: Promise<Record<string, string | string[] | undefined>> };

export default async function MemoriesPage({ searchParams }: Props): Promise<ReactNode> {
  const { q: typed, page } = await searchParams;
  const q = askedWords(typed);
  const [t, agents, projects, providers, settings, log, conflicts, memories] = await Promise.all([
    getTranslations(),
    loadAgents(),
    load(listProjects, { limit: 200 }),
    loadProviders(),
    load(getMemorySettings),
    load(listGleanings, { limit: 10 }),
    load(listConflicts, { limit: 5 }),
    readPage(page, (paging) => load(listMemories, { ...paging, q })),
  ]);
  const keeperOf = (agentId: string | null): string =>
    agentId
      ? t("memory.only", { name: agents.find(({ id }) => id === agentId)?.name ?? agentId })
      : t("memory.allAgents");
  return (
    <SettingsPage title={t("settings.memories.title")} description={t("memory.lead")}>
      <AddForm agents={agents.map(({ id, name }) => ({ id, name }))} narrowed={q !== "" || memories.page > 1} />
      <Conflicts conflicts={conflicts} />
      <div className="flex flex-col gap-2">
        {(q || memories.items.length > 0) && (
          <SearchBox key={q} path={HERE} label={t("memory.search")} q={q} kept={{}} />
        )}
        {memories.items.length === 0 ? (
          <p className="py-4 text-sm text-muted wrap-anywhere">{q ? t("memory.noMatch", { q }) : t("memory.empty")}</p>
        ) : (
          <List>
            {memories.items.map(({ id, label, text, agentId, projectId, origin, updatedAt }) => (
              <Row
                key={id}
                href={`${HERE}/${id}`}
                title={<span className="wrap-anywhere">{text}</span>}
                detail={
                  <>
                    {projectId ? (
                      <span>
                        {t("projects.only", { name: projects.find(({ id }) => id === projectId)?.name ?? "" })}
                      </span>
                    ) : (
                      agents.length > 1 && <span>{keeperOf(agentId)}</span>
                    )}
                    <span>{t(`memory.origins.${origin}`)}</span>
                    <Time at={updatedAt} />
                  </>
                }
                trailing={label}
              />
            ))}
          </List>
        )}
        <Pager
          of={memories}
          hrefOf={(number) => `${HERE}?${new URLSearchParams({ ...(q && { q }), page: String(number) })}`}
        />
      </div>
      <Automatic settings={settings} providers={providers} log={log} />
    </SettingsPage>
  );
}
