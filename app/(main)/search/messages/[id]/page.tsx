import { Paperclip } from "lucide-react";
import type { Metadata } from "next";
import { redirect } from "next/navigation";
import { getTranslations } from "next-intl/server";
import type { ReactNode } from "react";
import { load } from "@/app/_server/page";
import { addressOf } from "@/app/_ui/address";
import { LinkButton } from "@/app/_ui/button";
import { cx } from "@/app/_ui/cx";
import { nameOf } from "@/app/_ui/format";
import { Page, PageHeader } from "@/app/_ui/frame";
import { Markdown } from "@/app/_ui/markdown";
import { askedWords } from "@/app/_ui/search-box";
import { Time } from "@/app/_ui/time";
import { getAgent } from "@/lib/core/agents/agents";
import { getMessagesAround } from "@/lib/features/search/around";
import { BranchButton } from "../../../chat/[agentId]/start";
import { loadPlaceNamer } from "../../../load";
import { messagePath } from "../../paths";
import { InSight } from "./in-sight";

type Props = { params: Promise<{ id: string }>; searchParams: Promise<{ q?: unknown }> };

export async function generateMetadata(): Promise<Metadata> {
  return { title: (await getTranslations("search.kinds"))("message") };
}

/** Where a message was said. A chat app's has no page of its own, so it is shown here among its neighbours. */
export default async function MessagePage({ params, searchParams }: Props): Promise<ReactNode> {
  const { id } = await params;
  const around = await load(getMessagesAround, { id });
  if (around.inChat) redirect(addressOf(`/chat/${encodeURIComponent(around.agentId)}`, { m: id }));
  const [t, placeOf, agent] = await Promise.all([
    getTranslations(),
    loadPlaceNamer(),
    load(getAgent, { id: around.agentId }),
  ]);
  const q = askedWords((await searchParams).q);
  const further = (side: "earlier" | "later", next: string | null): ReactNode =>
    next && (
      <LinkButton href={messagePath(next, q)} prefetch={false} variant="ghost" className="-my-5 self-center">
        {t(`search.${side}`)}
      </LinkButton>
    );

  return (
    <Page>
      <PageHeader
        back={{ href: addressOf("/search", { q }), label: t("common.nav.search") }}
        title={placeOf(around)}
        description={agent.name}
      />
      {further("earlier", around.earlierId)}
      <div className="-mx-3 flex flex-col gap-1">
        {around.messages.map(({ id: each, mine, text, files, createdAt }) => (
          <article
            key={each}
            aria-current={each === id || undefined}
            className={cx(
              "flex flex-col gap-1 rounded-2xl px-3 py-2 aria-[current]:bg-accent-soft",
              mine && "items-end",
            )}
          >
            {each === id && <InSight />}
            <div className="flex items-center gap-2 text-xs text-muted">
              <span className="font-medium">{mine ? t("search.you") : agent.name}</span>
              <Time at={createdAt} format="absolute" />
              {around.branchable && (
                <div className="-mx-1 -my-3 flex">
                  <BranchButton conversationId={around.conversationId} messageId={each} />
                </div>
              )}
            </div>
            {mine && text && (
              <p className="max-w-[85%] rounded-2xl rounded-ee-md bg-fill px-4 py-2.5 whitespace-pre-wrap">{text}</p>
            )}
            {!mine && <Markdown>{text}</Markdown>}
            {files.map((path) => (
              <p key={path} className="flex max-w-full items-center gap-1 text-xs text-muted">
                <Paperclip className="size-3.5" />
                <span className="truncate">{nameOf({ path })}</span>
              </p>
            ))}
          </article>
        ))}
      </div>
      {further("later", around.laterId)}
    </Page>
  );
}
