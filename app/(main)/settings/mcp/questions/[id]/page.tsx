import type { Metadata } from "next";
import { getTranslations } from "next-intl/server";
import type { ReactNode } from "react";
import { load } from "@/app/_server/page";
import { Page, PageHeader } from "@/app/_ui/frame";
import { Notice } from "@/app/_ui/notice";
import { getMcpForm } from "@/lib/features/extensions/mcp/needs";
import { visible } from "@/lib/platform/text";
import { metadataOf } from "../../../frame";
import { QuestionForm } from "./form";

export function generateMetadata(): Promise<Metadata> {
  return metadataOf("mcp");
}

export default async function QuestionPage({ params }: { params: Promise<{ id: string }> }): Promise<ReactNode> {
  const [t, { server, message, fields, need }] = await Promise.all([getTranslations(), load(getMcpForm, await params)]);
  const back = { href: "/", label: t("common.nav.needs") };
  return (
    <Page>
      <PageHeader title={t("mcp.form.title", { server })} description={t("mcp.form.lead")} back={back} />
      <blockquote className="-my-3 border-s-2 ps-4 wrap-anywhere whitespace-pre-wrap">{visible(message)}</blockquote>
      {need.state === "open" ? (
        <QuestionForm id={need.id} fields={fields} />
      ) : (
        <Notice tone={need.state === "answered" ? "success" : "info"}>
          {t(need.state === "answered" ? "mcp.form.answered" : "mcp.form.closed")}
        </Notice>
      )}
    </Page>
  );
}
