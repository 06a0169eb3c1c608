"use client";

import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { Button } from "@/app/_ui/button";
import { Confirm } from "@/app/_ui/confirm";
import { Copyable } from "@/app/_ui/copyable";
import { useAction } from "@/app/_ui/use-action";
import type { Hook } from "@/lib/features/extensions/hooks/views";
import { SavedSwitch } from "../../saved-switch";
import { updateHookAction } from "../actions";
import { useMade } from "../made";

export function EnabledSwitch({ hook: { id, enabled } }: { hook: Hook }): ReactNode {
  const t = useTranslations("hooks");
  return (
    <SavedSwitch
      label={t("enabled")}
      hint={t("enabledHint")}
      on={enabled}
      save={(on) => updateHookAction({ id, enabled: on })}
    />
  );
}

function reveal(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: "nearest" });
}

/** Only just after it was made. */
export function Secret({ hook }: { hook: Hook }): ReactNode {
  const t = useTranslations("hooks.secret");
  const [made] = useMade();
  if (!hook.url || made?.id !== hook.id || !made.secret) return null;
  return (
    <div key={made.secret} ref={reveal} className="flex scroll-my-20 flex-col gap-1.5">
      <p className="text-sm font-medium">{t("title")}</p>
      <Copyable text={made.secret} label={t("copy")} />
      <p className="text-xs text-warn">{t("once")}</p>
    </div>
  );
}

export function RenewSecret({ hook: { id } }: { hook: Hook }): ReactNode {
  const t = useTranslations("hooks.secret");
  const [, setMade] = useMade();
  const [asking, setAsking] = useState(false);
  const { run, pending, error } = useAction(updateHookAction);

  async function renew(): Promise<void> {
    const result = await run({ id, renewSecret: true });
    if (!result.ok) return;
    setMade(result.value);
    setAsking(false);
  }

  return (
    <>
      <Button
        variant="ghost"
        aria-expanded={asking}
        onClick={() => setAsking(!asking)}
        className="-ms-4 self-start desk:-ms-3.5"
      >
        {t("renew")}
      </Button>
      {asking && (
        <Confirm label={t("confirm")} pending={pending} onConfirm={renew} onCancel={() => setAsking(false)}>
          {error ?? t("warning")}
        </Confirm>
      )}
    </>
  );
}
