import type { Metadata } from "next";
import { getTranslations } from "next-intl/server";
import type { ReactNode } from "react";
import { requireUser } from "@/app/_server/page";
import { metadataOf, SettingsPage } from "../../frame";
import { Add } from "./add";

export function generateMetadata(): Promise<Metadata> {
  return metadataOf("skills");
}

export default async function NewSkillPage(): Promise<ReactNode> {
  const [{ ctx, user }, t] = await Promise.all([requireUser(), getTranslations("skills.add")]);
  return (
    <SettingsPage within="skills" title={t("title")} description={t("lead")}>
      <Add owner={user.owner} lastingDisk={ctx.config.lastingDisk} />
    </SettingsPage>
  );
}
