import type { Metadata } from "next";
import { getTranslations } from "next-intl/server";
import type { ReactNode } from "react";
import { load, requireUser } from "@/app/_server/page";
import { getCommandObstacle } from "@/lib/features/extensions/hooks/views";
import { SettingsPage } from "../../frame";
import { HookForm } from "../hook-form";

export async function generateMetadata(): Promise<Metadata> {
  return { title: (await getTranslations("hooks"))("add") };
}

export default async function NewHookPage(): Promise<ReactNode> {
  const [{ user }, t, obstacle] = await Promise.all([
    requireUser(),
    getTranslations("hooks"),
    load(getCommandObstacle),
  ]);
  return (
    <SettingsPage within="hooks" title={t("add")}>
      <HookForm owner={user.owner} obstacle={obstacle} />
    </SettingsPage>
  );
}
