import {
  Archive,
  BookOpen,
  Bot,
  Brain,
  CalendarDays,
  CalendarSync,
  ChartColumn,
  ChevronRight,
  CircleUser,
  Cpu,
  DoorOpen,
  Globe,
  KeyRound,
  LogIn,
  MessagesSquare,
  Moon,
  Plug,
  Radio,
  Search,
  Server,
  Smile,
  SquareSlash,
  SquareTerminal,
  TextSearch,
  Users,
  Webhook,
} from "lucide-react";
import type { Metadata } from "next";
import { getFormatter, getTranslations } from "next-intl/server";
import type { ReactNode } from "react";
import { load, requireUser } from "@/app/_server/page";
import { Page, PageHeader } from "@/app/_ui/frame";
import { List, Row } from "@/app/_ui/row";
import { Tile } from "@/app/_ui/tile";
import { loadAgents, loadChannels, loadKinds, loadProviders } from "@/app/(main)/load";
import { getSettings } from "@/lib/core/accounts/settings";
import { countHeld } from "@/lib/core/outbox/operations";
import { listHooks } from "@/lib/features/extensions/hooks/views";
import { countMemories } from "@/lib/features/memory/views";
import { getEmbeddingModel } from "@/lib/features/search/embeddings/operations";
import { issuerChoices } from "@/lib/features/sign-in/issuers";
import { getSearchSettings } from "@/lib/features/web/search-settings";
import { listSecrets } from "@/lib/features/web/secrets";
import type { Area } from "./frame";
import { LANGUAGES } from "./general/languages";
import { isFailing } from "./hooks/state";
import { mcpSummary } from "./mcp/summary";
import { loadSources } from "./sources/load";

export async function generateMetadata(): Promise<Metadata> {
  return { title: (await getTranslations("common"))("nav.settings") };
}

/** With none connected, it tells a newcomer what there is. */
async function channelsSummary(): Promise<string> {
  const [t, format, channels, kinds] = await Promise.all([
    getTranslations(),
    getFormatter(),
    loadChannels(),
    loadKinds(),
  ]);
  const names = channels.map(({ name, health }) => (health === "failing" ? t("channels.failing", { name }) : name));
  const services = kinds.filter(({ connectable }) => connectable).map(({ name }) => name);
  return (
    [...new Set(names)].join(" · ") ||
    t("channels.invite", { services: format.list(services.slice(0, 4), { type: "disjunction" }) })
  );
}

async function sourcesSummary(): Promise<string> {
  const [t, sources] = await Promise.all([getTranslations("sources"), loadSources()]);
  return sources.map(({ name, error }) => (error ? t("failing", { name }) : name)).join(" · ") || t("summary");
}

async function hooksSummary(): Promise<string> {
  const [t, hooks] = await Promise.all([getTranslations("hooks"), load(listHooks)]);
  return (
    hooks.map((hook) => (isFailing(hook) ? t("failing", { name: hook.name }) : hook.name)).join(" · ") || t("summary")
  );
}

async function quietSummary(): Promise<string> {
  const [t, { quietHours }, count] = await Promise.all([
    getTranslations("outbox.quiet"),
    load(getSettings),
    load(countHeld),
  ]);
  if (count > 0) return t("summaryHeld", { count });
  return quietHours ? t("summary", quietHours) : t("summaryOff");
}

async function memorySummary(): Promise<string> {
  const [t, { all, conflicting }] = await Promise.all([getTranslations("memory"), load(countMemories)]);
  const summary = t("summary", { count: all });
  return conflicting > 0 ? `${summary} · ${t("summaryConflicts", { count: conflicting })}` : summary;
}

export default async function SettingsIndex(): Promise<ReactNode> {
  const { ctx, user } = await requireUser();
  const t = await getTranslations();
  const [providers, agents, search] = await Promise.all([loadProviders(), loadAgents(), load(getSearchSettings)]);
  const secrets = await load(listSecrets);
  const engine = search.engine === "auto" ? t("settings.search.auto") : search.services[search.engine].label;
  const areas: [Area, typeof Cpu, string][] = [
    ["models", Cpu, providers.map(({ model }) => model.name).join(" · ") || t("settings.models.none")],
    ["agents", Bot, agents.map(({ name }) => name).join(" · ")],
    ["profile", Smile, t("memory.profile.summary")],
    ["memories", Brain, await memorySummary()],
    ["skills", BookOpen, t("skills.summary")],
    ["mcp", Plug, await mcpSummary()],
    ["channels", MessagesSquare, await channelsSummary()],
    ["sources", Radio, await sourcesSummary()],
    ["quiet", Moon, await quietSummary()],
    ["search", Search, engine],
    ["embeddings", TextSearch, (await load(getEmbeddingModel)) ?? t("embeddings.summary")],
    ["hands", SquareTerminal, t("hands.summary")],
    ["templates", SquareSlash, t("templates.summary")],
    ["hooks", Webhook, await hooksSummary()],
    ["logins", LogIn, t("settings.logins.summary")],
    ["secrets", KeyRound, secrets.map(({ id }) => id).join(" · ") || t("settings.secrets.summary")],
    ["calendars", CalendarSync, t("calendars.summary")],
    ["workdays", CalendarDays, t("settings.workdays.summary")],
    ["general", Globe, `${LANGUAGES[user.locale]} · ${user.timezone}`],
    ["people", Users, t("settings.people.summary")],
    ["account", CircleUser, user.name],
  ];
  const issuers = (await issuerChoices(ctx)).map(({ name }) => name).join(" · ");
  if (user.owner || issuers) areas.push(["sign-in", DoorOpen, issuers || t("settings.sign-in.summary")]);
  if (user.owner) areas.push(["deployment", Server, t("deployment.summary")]);
  if (user.owner) areas.push(["backups", Archive, t("backups.summary")]);
  return (
    <Page>
      <PageHeader title={t("common.nav.settings")} />
      <List>
        {areas
          .filter(([area]) => user.owner || area !== "people")
          .map(([area, Icon, summary]) => (
            <Row
              key={area}
              href={`/settings/${area}`}
              title={t(`settings.${area}.title`)}
              detail={<span className="truncate">{summary}</span>}
              leading={<Tile icon={Icon} />}
              trailing={<ChevronRight className="size-4" />}
            />
          ))}
        <Row
          href="/usage"
          title={t("usage.title")}
          detail={t("usage.summary")}
          leading={<Tile icon={ChartColumn} />}
          trailing={<ChevronRight className="size-4" />}
        />
      </List>
    </Page>
  );
}
