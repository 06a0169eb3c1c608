import type { Metadata } from "next";
import { getTranslations } from "next-intl/server";
import type { ReactNode } from "react";
import { load, requireUser } from "@/app/_server/page";
import { Section } from "@/app/_ui/frame";
import { getNetwork } from "@/lib/core/accounts/network";
import { getSearchSettings } from "@/lib/features/web/search-settings";
import { FakeIpSwitch } from "../fake-ip-switch";
import { metadataOf, SettingsPage } from "../frame";
import { NetworkCheck } from "./network-check";
import { SearchForm } from "./search-form";

export function generateMetadata(): Promise<Metadata> {
  return metadataOf("search");
}

export default async function SearchPage(): Promise<ReactNode> {
  const { user } = await requireUser();
  const t = await getTranslations("settings");
  const [search, network] = await Promise.all([load(getSearchSettings), load(getNetwork)]);
  // A SearXNG is usually on the home network, where a proxy leaves names alone.
  const outside = search.engine === "auto" || search.engine === "searxng" ? "duckduckgo" : search.engine;
  return (
    <SettingsPage title={t("search.title")} description={t("search.lead")}>
      <SearchForm settings={search} />
      {user.owner && (
        <Section title={t("network.title")} description={network.proxy && t("network.proxy")}>
          <FakeIpSwitch allowed={network.allowFakeIp} />
          <NetworkCheck url={search.services[outside].baseUrl} />
        </Section>
      )}
    </SettingsPage>
  );
}
