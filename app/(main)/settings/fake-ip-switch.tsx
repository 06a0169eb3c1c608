"use client";

import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { updateNetworkAction } from "./actions";
import { SavedSwitch } from "./saved-switch";

export function FakeIpSwitch({ allowed }: { allowed: boolean }): ReactNode {
  const t = useTranslations("settings.network");
  return (
    <SavedSwitch
      label={t("fakeIp")}
      hint={t("fakeIpHint")}
      on={allowed}
      save={(allowFakeIp) => updateNetworkAction({ allowFakeIp })}
    />
  );
}
