import type { Metadata } from "next";
import Link from "next/link";
import { getTranslations } from "next-intl/server";
import type { ReactNode } from "react";
import { load } from "@/app/_server/page";
import { DeleteButton } from "@/app/_ui/delete-button";
import { Section } from "@/app/_ui/frame";
import { Time } from "@/app/_ui/time";
import { loadAgents, loadPlaceNamer } from "@/app/(main)/load";
import { messagePath } from "@/app/(main)/search/paths";
import { getMemory } from "@/lib/features/memory/views";
import { listProjects } from "@/lib/features/projects/projects";
import { metadataOf, SettingsPage } from "../../frame";
import { forgetMemoryAction } from "../actions";
import { Conflicts } from "../conflicts";
import { EditForm } from "./edit-form";

export function generateMetadata(): Promise<Metadata> {
  return metadataOf("memories");
}

export default async function MemoryPage({ params }: { params: Promise<{ id: string }> }): Promise<ReactNode> {
  const { history, conflicts, ...memory } = await load(getMemory, await params);
  const [t, agents, placeName] = await Promise.all([getTranslations("memory"), loadAgents(), loadPlaceNamer()]);
  const projects = (await load(listProjects, { limit: 200 })).map(({ id, name, agentId }) => ({ id, name, agentId }));
  return (
    <SettingsPage within="memories" title={t("title", { label: memory.label })}>
      <EditForm
        key={memory.id}
        memory={memory}
        projects={projects}
        agents={agents.map(({ id, name }) => ({ id, name }))}
      />
      <Conflicts conflicts={conflicts} open={memory.id} />
      <Section title={t("history")}>
        <ol className="flex flex-col gap-5">
          {history.map(({ version, text, origin, words, messageId, channel, createdAt }) => (
            <li key={version} className="flex flex-col gap-1">
              <p className="flex flex-wrap gap-x-3 text-xs text-muted">
                {version === memory.version && <span className="font-medium text-accent">{t("current")}</span>}
                <span>{t(`origins.${origin}`)}</span>
                {channel && <span>{placeName({ channel, title: "" })}</span>}
                <Time at={createdAt} format="absolute" />
              </p>
              <p className="wrap-anywhere">{text}</p>
              {words && (
                <figure className="border-s-2 ps-3 text-sm text-muted">
                  <blockquote className="wrap-anywhere">{words}</blockquote>
                  <figcaption className="flex items-center gap-3 text-xs">
                    {t("youWrote")}
                    {channel && messageId && (
                      <Link
                        href={messagePath(messageId)}
                        prefetch={false}
                        className="flex min-h-11 items-center text-accent underline desk:min-h-6"
                      >
                        {t("inChat")}
                      </Link>
                    )}
                  </figcaption>
                </figure>
              )}
            </li>
          ))}
        </ol>
      </Section>
      <DeleteButton
        id={memory.id}
        action={forgetMemoryAction}
        label={t("forget")}
        confirmLabel={t("forget")}
        warning={t("forgetWarning")}
        listHref="/settings/memories"
      />
    </SettingsPage>
  );
}
