import type { Metadata } from "next";
import { getTranslations } from "next-intl/server";
import type { ReactNode } from "react";
import { load } from "@/app/_server/page";
import { DeleteButton } from "@/app/_ui/delete-button";
import { getTemplate } from "@/lib/features/extensions/templates/operations";
import { SettingsPage } from "../../frame";
import { deleteTemplateAction } from "../actions";
import { TemplateForm } from "../template-form";

type Props = { params: Promise<{ id: string }> };

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  return { title: `/${(await load(getTemplate, await params)).name}` };
}

export default async function TemplatePage({ params }: Props): Promise<ReactNode> {
  const [t, template] = await Promise.all([getTranslations("templates"), load(getTemplate, await params)]);
  return (
    <SettingsPage within="templates" title={<span className="wrap-anywhere">/{template.name}</span>}>
      <TemplateForm template={template} />
      <DeleteButton
        id={template.id}
        action={deleteTemplateAction}
        label={t("delete")}
        warning={t("deleteWarning")}
        listHref="/settings/templates"
      />
    </SettingsPage>
  );
}
