"use client";

import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { updateAgentAction } from "../actions";
import { SavedSwitch } from "../saved-switch";

export function PauseSwitch({ id, paused }: { id: string; paused: boolean }): ReactNode {
  const t = useTranslations("settings.agents");
  return (
    <div className="-mt-3 -mb-2 flex flex-col gap-3 border-b pb-5">
      <SavedSwitch
        label={t("pause")}
        hint={t("pauseHint")}
        on={paused}
        save={(backgroundPaused) => updateAgentAction({ id, backgroundPaused })}
      />
    </div>
  );
}
