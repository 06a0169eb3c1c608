import { ChevronRight, Plug, SquareTerminal } from "lucide-react";
import type { Metadata } from "next";
import { getTranslations } from "next-intl/server";
import type { ReactNode } from "react";
import { load } from "@/app/_server/page";
import { Notice } from "@/app/_ui/notice";
import { List, Row } from "@/app/_ui/row";
import { Tile } from "@/app/_ui/tile";
import { listMcpServers } from "@/lib/features/extensions/mcp/views";
import { AddLink } from "../add-link";
import { metadataOf, SettingsPage } from "../frame";
import { State } from "./state";

export function generateMetadata(): Promise<Metadata> {
  return metadataOf("mcp");
}

export default async function McpPage({
  searchParams,
}: {
  searchParams: Promise<{ signIn?: string }>;
}): Promise<ReactNode> {
  const [t, servers, { signIn }] = await Promise.all([getTranslations(), load(listMcpServers), searchParams]);
  return (
    <SettingsPage title={t("settings.mcp.title")} description={t("mcp.lead")}>
      {signIn === "expired" && <Notice tone="danger">{t("mcp.returned.expired")}</Notice>}
      <List>
        {servers.length === 0 && <Row title={<span className="text-muted">{t("mcp.none")}</span>} />}
        {servers.reverse().map(({ id, name, transport, state, readAt, toolCount, changedCount }) => (
          <Row
            key={id}
            href={`/settings/mcp/${id}`}
            title={name}
            leading={<Tile icon={transport === "http" ? Plug : SquareTerminal} />}
            detail={
              <>
                <State state={state} />
                {readAt && <span>{t("mcp.toolCount", { count: toolCount })}</span>}
                {changedCount > 0 && (
                  <span className="text-warn">{t("mcp.changedCount", { count: changedCount })}</span>
                )}
              </>
            }
            trailing={<ChevronRight className="size-4" />}
          />
        ))}
      </List>
      <AddLink href="/settings/mcp/new">{t("mcp.add")}</AddLink>
    </SettingsPage>
  );
}
