import { Search, SearchX } from "lucide-react";
import type { Metadata } from "next";
import { getTranslations } from "next-intl/server";
import type { ReactNode } from "react";
import { load } from "@/app/_server/page";
import { addressOf } from "@/app/_ui/address";
import { EmptyState } from "@/app/_ui/empty-state";
import { Page, PageHeader } from "@/app/_ui/frame";
import { LinkTabs } from "@/app/_ui/link-tabs";
import { Notice } from "@/app/_ui/notice";
import { Pager, readPage } from "@/app/_ui/pager";
import { List } from "@/app/_ui/row";
import { askedWords, SearchBox } from "@/app/_ui/search-box";
import { search } from "@/lib/features/search/operations";
import { KINDS, type Kind } from "@/lib/features/search/source";
import { loadAgents, loadPlaceNamer } from "../load";
import { HitRow } from "./hit";

type Props = { searchParams: Promise<Record<string, unknown>> };

export async function generateMetadata(): Promise<Metadata> {
  return { title: (await getTranslations("common.nav"))("search") };
}

async function Results({ q, kind, page }: { q: string; kind?: Kind; page: unknown }): Promise<ReactNode> {
  const [t, agents, placeOf] = await Promise.all([getTranslations("search"), loadAgents(), loadPlaceNamer()]);
  let notice: ReactNode = null;
  const paged = await readPage(page, async (paging) => {
    const found = await load(search, { q, kind, ...paging });
    notice = found.notice && <Notice tone="warn">{found.notice}</Notice>;
    return found.data;
  });
  return (
    <>
      {notice}
      {paged.items.length === 0 ? (
        <EmptyState icon={<SearchX />} title={t("none")}>
          {t("noneHint")}
        </EmptyState>
      ) : (
        <List>
          {paged.items.map((hit) => {
            const { agentId, channel } = hit.details;
            const agent = agents.find(({ id }) => id === agentId)?.name;
            const place =
              typeof channel === "string" ? placeOf({ channel, title: `${hit.details.conversation}` }) : undefined;
            return <HitRow key={hit.id} {...{ hit, q, agent, place }} />;
          })}
        </List>
      )}
      <Pager of={paged} ranked hrefOf={(next) => addressOf("/search", { q, kind, page: next })} />
    </>
  );
}

export default async function SearchPage({ searchParams }: Props): Promise<ReactNode> {
  const t = await getTranslations();
  const asked = await searchParams;
  const q = askedWords(asked.q);
  const kind = KINDS.find((each) => each === asked.kind);
  return (
    <Page>
      <PageHeader title={t("common.nav.search")} />
      <div className="-mt-5 flex flex-col gap-2">
        <SearchBox path="/search" label={t("search.label")} q={q} kept={{ kind }} autoFocus={!q} />
        {q ? (
          <>
            <LinkTabs
              label={t("search.filter")}
              values={["all", ...KINDS] as const}
              current={kind ?? "all"}
              hrefOf={(each) => addressOf("/search", { q, kind: each === "all" ? null : each })}
              nameOf={(each) => t(`search.tabs.${each}`)}
            />
            <Results q={q} kind={kind} page={asked.page} />
          </>
        ) : (
          <EmptyState icon={<Search />} title={t("search.empty")}>
            {t("search.emptyHint")}
          </EmptyState>
        )}
      </div>
    </Page>
  );
}
