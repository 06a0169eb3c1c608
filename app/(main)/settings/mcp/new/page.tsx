import type { Metadata } from "next";
import { getTranslations } from "next-intl/server";
import type { ReactNode } from "react";
import { requireUser } from "@/app/_server/page";
import { whyNoProgram } from "@/lib/features/extensions/mcp/pool";
import { SettingsPage } from "../../frame";
import { NewServer } from "./form";

export async function generateMetadata(): Promise<Metadata> {
  return { title: (await getTranslations("mcp"))("add") };
}

export default async function NewServerPage(): Promise<ReactNode> {
  const [t, { ctx, user }] = await Promise.all([getTranslations("mcp"), requireUser()]);
  return (
    <SettingsPage title={t("add")} within="mcp">
      <NewServer noProgram={whyNoProgram(ctx.config, user)?.words[user.locale] ?? null} />
    </SettingsPage>
  );
}
