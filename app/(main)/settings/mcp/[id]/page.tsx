import type { Metadata } from "next";
import { getTranslations } from "next-intl/server";
import type { ReactNode } from "react";
import { load } from "@/app/_server/page";
import { DeleteButton } from "@/app/_ui/delete-button";
import { Section } from "@/app/_ui/frame";
import { getMcpServer } from "@/lib/features/extensions/mcp/views";
import { metadataOf, SettingsPage } from "../../frame";
import { deleteServerAction } from "../actions";
import { Connection } from "./connection";
import { Standing } from "./standing";
import { Tools } from "./tools";

type Props = { params: Promise<{ id: string }>; searchParams: Promise<{ signIn?: string }> };

export function generateMetadata(): Promise<Metadata> {
  return metadataOf("mcp");
}

export default async function ServerPage({ params, searchParams }: Props): Promise<ReactNode> {
  const [t, details, { signIn }] = await Promise.all([
    getTranslations("mcp"),
    load(getMcpServer, await params),
    searchParams,
  ]);
  const { tools, skipped, resources, prompts, ...server } = details;
  const notes = [
    ...skipped.map(({ name, why }) => t("skipped", { name, why: t(`why.${why}`) })),
    [resources && t("resources"), prompts && t("prompts")].filter(Boolean).join(" "),
  ];
  return (
    <SettingsPage
      title={server.name}
      description={<span className="font-mono text-xs wrap-anywhere">{server.where}</span>}
      within="mcp"
    >
      <Standing server={server} returned={signIn === "expired" || signIn === "denied" ? signIn : null} />
      {server.readAt && (
        <Section title={t("tools")} description={t("toolsHint")}>
          <Tools id={server.id} tools={tools} />
          {[...new Set(notes)].filter(Boolean).map((note) => (
            <p key={note} className="text-xs wrap-anywhere text-muted">
              {note}
            </p>
          ))}
        </Section>
      )}
      <Section title={t("connection")}>
        <Connection server={server} />
      </Section>
      <DeleteButton
        id={server.id}
        action={deleteServerAction}
        label={t("delete")}
        warning={t("deleteWarning")}
        listHref="/settings/mcp"
      />
    </SettingsPage>
  );
}
