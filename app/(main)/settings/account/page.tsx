import type { Metadata } from "next";
import { headers } from "next/headers";
import { getTranslations } from "next-intl/server";
import type { ReactNode } from "react";
import { load, requireUser } from "@/app/_server/page";
import { originOf } from "@/app/_server/visitor";
import { Fold } from "@/app/_ui/fold";
import { Section } from "@/app/_ui/frame";
import { getAccount } from "@/lib/core/accounts/sessions";
import { listTokens } from "@/lib/core/accounts/tokens";
import { metadataOf, SettingsPage } from "../frame";
import { PasswordForm } from "./password-form";
import { SignOutButton } from "./sign-out-button";
import { Tokens } from "./tokens";
import { YourData } from "./your-data";

export function generateMetadata(): Promise<Metadata> {
  return metadataOf("account");
}

export default async function AccountPage(): Promise<ReactNode> {
  const { user } = await requireUser();
  const t = await getTranslations("settings.account");
  const [more, account] = await Promise.all([getTranslations("people.account"), load(getAccount)]);
  const { hasPassword } = account;
  return (
    <SettingsPage title={t("title")} description={t("lead", { name: user.name })} actions={<SignOutButton />}>
      <Fold summary={hasPassword ? t("password") : more("setPassword")} className="-my-3">
        <div className="pt-2 pb-3">
          <PasswordForm name={user.name} hasPassword={hasPassword} />
        </div>
      </Fold>
      <Fold summary={more("everywhere")} className="-mt-6 -mb-3">
        <div className="flex flex-col items-start gap-3 pt-1 pb-3">
          <p className="text-sm text-muted">{more("everywhereLead")}</p>
          <SignOutButton everywhere />
        </div>
      </Fold>
      <Section title={t("tokens")} description={t("tokensLead")}>
        <Tokens tokens={await load(listTokens, { limit: 200 })} mcpUrl={`${originOf(await headers())}/api/v1/mcp`} />
      </Section>
      <YourData account={account} />
    </SettingsPage>
  );
}
