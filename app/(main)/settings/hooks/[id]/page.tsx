import type { Metadata } from "next";
import { getTranslations } from "next-intl/server";
import type { ReactNode } from "react";
import { load, requireUser } from "@/app/_server/page";
import { DeleteButton } from "@/app/_ui/delete-button";
import { Section } from "@/app/_ui/frame";
import { Pager, readPage } from "@/app/_ui/pager";
import { getCommandObstacle, getHook, listHookCalls } from "@/lib/features/extensions/hooks/views";
import { SettingsPage } from "../../frame";
import { deleteHookAction } from "../actions";
import { HookForm } from "../hook-form";
import { EnabledSwitch, RenewSecret, Secret } from "./controls";
import { Log } from "./log";
import { TryIt } from "./try-it";

type Props = { params: Promise<{ id: string }>; searchParams: Promise<{ page?: string }> };

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  return { title: (await load(getHook, await params)).name };
}

export default async function HookPage({ params, searchParams }: Props): Promise<ReactNode> {
  const [{ user }, t, hook] = await Promise.all([requireUser(), getTranslations("hooks"), load(getHook, await params)]);
  const { id } = hook;
  const calls = await readPage((await searchParams).page, (paging) => load(listHookCalls, { id, ...paging }));
  return (
    <SettingsPage within="hooks" title={<span className="wrap-anywhere">{hook.name}</span>}>
      <div className="flex flex-col gap-4">
        <EnabledSwitch hook={hook} />
        <Secret hook={hook} />
      </div>
      <Section title={t("settings")}>
        <HookForm hook={hook} owner={user.owner} obstacle={await load(getCommandObstacle)} />
        {hook.url && <RenewSecret hook={hook} />}
      </Section>
      <Section title={t("trial.title")} description={t("trial.lead")}>
        <TryIt hook={hook} />
      </Section>
      <Section id="calls" title={t("log.title")}>
        <Log calls={calls.items} />
        <Pager of={calls} hrefOf={(page) => `/settings/hooks/${id}?page=${page}#calls`} />
      </Section>
      <DeleteButton
        id={id}
        action={deleteHookAction}
        label={t("delete")}
        warning={t("deleteWarning")}
        listHref="/settings/hooks"
      />
    </SettingsPage>
  );
}
