import type { Metadata } from "next";
import { useTranslations } from "next-intl";
import { getTranslations } from "next-intl/server";
import type { ComponentProps, ReactNode } from "react";
import { Page, PageHeader } from "@/app/_ui/frame";

export const AREAS = [
  "models",
  "agents",
  "profile",
  "memories",
  "skills",
  "mcp",
  "channels",
  "sources",
  "quiet",
  "search",
  "embeddings",
  "hands",
  "templates",
  "hooks",
  "logins",
  "secrets",
  "calendars",
  "workdays",
  "general",
  "backups",
  "deployment",
  "people",
  "sign-in",
  "account",
] as const;
export type Area = (typeof AREAS)[number];

export async function metadataOf(area: Area): Promise<Metadata> {
  return { title: (await getTranslations("settings"))(`${area}.title`) };
}

type Props = Omit<ComponentProps<typeof PageHeader>, "back"> & { within?: Area; children: ReactNode };

/** A page below /settings, or below one of its areas, with the way back. */
export function SettingsPage({ within, children, ...heading }: Props): ReactNode {
  const t = useTranslations();
  const back = within
    ? { href: `/settings/${within}`, label: t(`settings.${within}.title`) }
    : { href: "/settings", label: t("common.nav.settings") };
  return (
    <Page>
      <PageHeader {...heading} back={back} />
      {children}
    </Page>
  );
}
