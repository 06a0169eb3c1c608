import { Bot, CalendarDays, ChevronRight, CircleUser, Cpu, Globe, KeyRound, Search } from "lucide-react";
import type { Metadata } from "next";
import { getTranslations } from "next-intl/server";
import type { ReactNode } from "react";
import { load, requireUser } from "@/app/_server/page";
import { Page, PageHeader } from "@/app/_ui/frame";
import { List, Row } from "@/app/_ui/row";
import { loadAgents, loadProviders } from "@/app/(main)/load";
import { getSearchSettings } from "@/lib/features/web/search-settings";
import { listSecrets } from "@/lib/features/web/secrets";
import type { Area } from "./frame";
import { LANGUAGES } from "./general/languages";

export async function generateMetadata(): Promise<Metadata> {
  return { title: (await getTranslations("common"))("nav.settings") };
}

export default async function SettingsIndex(): Promise<ReactNode> {
  const { user } = await requireUser();
  const t = await getTranslations();
  const [providers, agents, search] = await Promise.all([loadProviders(), loadAgents(), load(getSearchSettings)]);
  const secrets = await load(listSecrets);
  const engine = search.engine === "auto" ? t("settings.search.auto") : search.services[search.engine].label;
  const areas: [Area, typeof Cpu, string][] = [
    ["models", Cpu, providers.map(({ model }) => model.name).join(" · ") || t("settings.models.none")],
    ["agents", Bot, agents.map(({ name }) => name).join(" · ")],
    ["search", Search, engine],
    ["secrets", KeyRound, secrets.map(({ id }) => id).join(" · ") || t("settings.secrets.summary")],
    ["workdays", CalendarDays, t("settings.workdays.summary")],
    ["general", Globe, `${LANGUAGES[user.locale]} · ${user.timezone}`],
    ["account", CircleUser, user.name],
  ];
  return (
    <Page>
      <PageHeader title={t("common.nav.settings")} />
      <List>
        {areas.map(([area, Icon, summary]) => (
          <Row
            key={area}
            href={`/settings/${area}`}
            title={t(`settings.${area}.title`)}
            detail={<span className="truncate">{summary}</span>}
            leading={
              <span className="me-1 flex size-10 items-center justify-center rounded-xl bg-fill text-ink">
                <Icon className="size-4.5" strokeWidth={1.75} />
              </span>
            }
            trailing={<ChevronRight className="size-4" />}
          />
        ))}
      </List>
    </Page>
  );
}
