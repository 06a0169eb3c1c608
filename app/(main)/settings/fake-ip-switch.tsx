"use client";

import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { Switch } from "@/app/_ui/field";
import { Notice } from "@/app/_ui/notice";
import { useAction } from "@/app/_ui/use-action";
import { updateNetworkAction } from "./actions";

/** Saves as it is flipped. */
export function FakeIpSwitch({ allowed }: { allowed: boolean }): ReactNode {
  const t = useTranslations("settings.network");
  const update = useAction(updateNetworkAction);
  const [chosen, setChosen] = useState<boolean | null>(null);

  async function flip(allowFakeIp: boolean): Promise<void> {
    setChosen(allowFakeIp);
    if (!(await update.run({ allowFakeIp })).ok) setChosen(!allowFakeIp);
  }

  return (
    <>
      <Switch
        label={t("fakeIp")}
        hint={t("fakeIpHint")}
        checked={chosen ?? allowed}
        onChange={({ target }) => flip(target.checked)}
      />
      {update.error && <Notice tone="danger">{update.error}</Notice>}
    </>
  );
}
