import type { Metadata } from "next";
import { getTranslations } from "next-intl/server";
import type { ReactNode } from "react";
import { load, requireUser } from "@/app/_server/page";
import { Page, PageHeader } from "@/app/_ui/frame";
import { LinkTabs } from "@/app/_ui/link-tabs";
import { getUsage } from "@/lib/features/usage/usage";
import { AttentionByDay } from "./attention";
import { datesOf, PERIODS } from "./periods";
import { Breakdowns } from "./shares";
import { SpendByDay } from "./spend";

type Props = { searchParams: Promise<{ period?: string }> };

export async function generateMetadata(): Promise<Metadata> {
  return { title: (await getTranslations("usage"))("title") };
}

export default async function UsagePage({ searchParams }: Props): Promise<ReactNode> {
  const [{ ctx, user }, t, asked] = await Promise.all([requireUser(), getTranslations("usage"), searchParams]);
  const period = PERIODS.find((each) => each === asked.period) ?? "30d";
  const usage = await load(getUsage, datesOf(period, ctx.clock.now(), user.timezone));
  return (
    <Page>
      <div className="flex flex-col gap-4">
        <PageHeader title={t("title")} description={t("lead", { zone: user.timezone })} />
        <LinkTabs
          label={t("period")}
          values={PERIODS}
          current={period}
          hrefOf={(each) => `/usage?period=${each}`}
          nameOf={(each) => t(`periods.${each}`)}
        />
      </div>
      <SpendByDay usage={usage} />
      <Breakdowns usage={usage} />
      <AttentionByDay usage={usage} />
    </Page>
  );
}
