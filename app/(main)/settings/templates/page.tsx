import { ChevronRight, SquareSlash } from "lucide-react";
import type { Metadata } from "next";
import { getTranslations } from "next-intl/server";
import type { ReactNode } from "react";
import { load } from "@/app/_server/page";
import { LinkButton } from "@/app/_ui/button";
import { EmptyState } from "@/app/_ui/empty-state";
import { List, Row } from "@/app/_ui/row";
import { withCode } from "@/app/_ui/with-code";
import { listTemplates } from "@/lib/features/extensions/templates/operations";
import { clip } from "@/lib/platform/text";
import { AddLink } from "../add-link";
import { metadataOf, SettingsPage } from "../frame";

const NEW = "/settings/templates/new";

export function generateMetadata(): Promise<Metadata> {
  return metadataOf("templates");
}

export default async function TemplatesPage(): Promise<ReactNode> {
  const [t, templates] = await Promise.all([getTranslations(), load(listTemplates, { limit: 200 })]);
  const add = (
    <LinkButton href={NEW} variant="primary">
      {t("templates.add")}
    </LinkButton>
  );
  return (
    <SettingsPage title={t("settings.templates.title")} description={t("templates.lead")}>
      {templates.length === 0 ? (
        <EmptyState icon={<SquareSlash />} title={t("templates.none")} action={add}>
          {withCode(t("templates.noneHint"))}
        </EmptyState>
      ) : (
        <>
          <List>
            {templates.map(({ id, usage, description, text, inGroups }) => (
              <Row
                key={id}
                href={`/settings/templates/${id}`}
                title={<span className="font-mono text-sm wrap-anywhere">{usage}</span>}
                detail={<span className="truncate">{description || clip(text, 200)}</span>}
                trailing={
                  <>
                    {inGroups && t("templates.inGroupsTag")}
                    <ChevronRight className="size-4" />
                  </>
                }
              />
            ))}
          </List>
          <AddLink href={NEW}>{t("templates.add")}</AddLink>
        </>
      )}
    </SettingsPage>
  );
}
