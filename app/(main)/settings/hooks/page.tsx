import { ChevronRight, SquareTerminal, Webhook } from "lucide-react";
import type { Metadata } from "next";
import { getTranslations } from "next-intl/server";
import type { ReactNode } from "react";
import { load } from "@/app/_server/page";
import { LinkButton } from "@/app/_ui/button";
import { EmptyState } from "@/app/_ui/empty-state";
import { List, Row } from "@/app/_ui/row";
import { StatusChip } from "@/app/_ui/status-chip";
import { Tile } from "@/app/_ui/tile";
import { listHooks } from "@/lib/features/extensions/hooks/views";
import { AddLink } from "../add-link";
import { metadataOf, SettingsPage } from "../frame";
import { CallState, isFailing } from "./state";

const NEW = "/settings/hooks/new";

export function generateMetadata(): Promise<Metadata> {
  return metadataOf("hooks");
}

export default async function HooksPage(): Promise<ReactNode> {
  const [t, newestFirst] = await Promise.all([getTranslations(), load(listHooks)]);
  const add = (
    <LinkButton href={NEW} variant="primary">
      {t("hooks.add")}
    </LinkButton>
  );
  return (
    <SettingsPage title={t("settings.hooks.title")} description={t("hooks.lead")}>
      {newestFirst.length === 0 ? (
        <EmptyState icon={<Webhook />} title={t("hooks.none")} action={add}>
          {t("hooks.noneHint")}
        </EmptyState>
      ) : (
        <>
          <List>
            {newestFirst.toReversed().map((hook) => (
              <Row
                key={hook.id}
                href={`/settings/hooks/${hook.id}`}
                title={hook.name}
                detail={hook.points.map((point) => t(`hooks.points.${point}`)).join(" · ")}
                leading={<Tile icon={hook.command ? SquareTerminal : Webhook} />}
                trailing={
                  <>
                    {!hook.enabled && <StatusChip status="stopped" label={t("hooks.off")} />}
                    {isFailing(hook) && <CallState state="failed" />}
                    <ChevronRight className="size-4" />
                  </>
                }
              />
            ))}
          </List>
          <AddLink href={NEW}>{t("hooks.add")}</AddLink>
        </>
      )}
    </SettingsPage>
  );
}
