import type { Metadata } from "next";
import { getTranslations } from "next-intl/server";
import type { ReactNode } from "react";
import { load } from "@/app/_server/page";
import { getWorkdays } from "@/lib/features/rules/workdays";
import { metadataOf, SettingsPage } from "../frame";
import { WorkdaysForm } from "./workdays-form";

export function generateMetadata(): Promise<Metadata> {
  return metadataOf("workdays");
}

export default async function WorkdaysPage(): Promise<ReactNode> {
  const t = await getTranslations("settings.workdays");
  const { holidays, workdays, lastDataYear } = await load(getWorkdays);
  return (
    <SettingsPage title={t("title")} description={t("lead", { year: String(lastDataYear) })}>
      <WorkdaysForm dates={{ holidays, workdays }} exampleYear={lastDataYear + 1} />
    </SettingsPage>
  );
}
