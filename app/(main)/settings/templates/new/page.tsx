import type { Metadata } from "next";
import { getTranslations } from "next-intl/server";
import type { ReactNode } from "react";
import { requireUser } from "@/app/_server/page";
import { SettingsPage } from "../../frame";
import { TemplateForm } from "../template-form";

export async function generateMetadata(): Promise<Metadata> {
  return { title: (await getTranslations("templates"))("add") };
}

export default async function NewTemplatePage(): Promise<ReactNode> {
  const [t] = await Promise.all([getTranslations("templates"), requireUser()]);
  return (
    <SettingsPage within="templates" title={t("add")}>
      <TemplateForm />
    </SettingsPage>
  );
}
