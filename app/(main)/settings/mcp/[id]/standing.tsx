"use client";

import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Button } from "@/app/_ui/button";
import { Notice } from "@/app/_ui/notice";
import { Time } from "@/app/_ui/time";
import { useAction } from "@/app/_ui/use-action";
import type { McpServer } from "@/lib/features/extensions/mcp/views";
import { SavedSwitch } from "../../saved-switch";
import { refreshServerAction, signInAction, signOutAction, updateServerAction } from "../actions";
import { State } from "../state";

type Props = { server: McpServer; returned: "expired" | "denied" | null };

/** Whether it works, and what would mend it. */
export function Standing({ server, returned }: Props): ReactNode {
  const t = useTranslations("mcp");
  const [refresh, signIn, signOut] = [
    useAction(refreshServerAction),
    useAction(signInAction),
    useAction(signOutAction),
  ];
  const { id, state, enabled, problem, auth, readAt, title, protocol } = server;
  const error =
    refresh.error ?? signIn.error ?? signOut.error ?? (returned && state !== "ready" && t(`returned.${returned}`));

  async function leave(): Promise<void> {
    const result = await signIn.run({ id, origin: location.origin });
    if (result.ok) location.assign(result.value.url);
  }

  return (
    <div className="-mt-4 flex flex-col gap-4">
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1 text-xs text-muted">
        <State state={state} />
        {auth === "oauth" && state === "ready" && <span>{t("signedIn")}</span>}
        {title && <span className="min-w-0 wrap-anywhere">{title}</span>}
        {protocol && <span>{t("protocol", { version: protocol })}</span>}
        {readAt && <span>{t.rich("read", { time: () => <Time at={readAt} /> })}</span>}
      </div>
      {!server.where && <Notice tone="danger">{t("unreadable")}</Notice>}
      {enabled && problem && server.where && (
        <Notice tone={state === "unauthorized" ? "warn" : "danger"}>
          {problem.text}
          {problem.quote && (
            <pre className="mt-1.5 font-mono text-xs wrap-anywhere whitespace-pre-wrap">{problem.quote}</pre>
          )}
        </Notice>
      )}
      {error && <Notice tone="danger">{error}</Notice>}
      {enabled && (
        <div className="flex flex-wrap gap-2">
          {server.transport === "http" && auth !== "token" && state === "unauthorized" && (
            <Button variant="primary" pending={signIn.pending} onClick={leave}>
              {t("signIn")}
            </Button>
          )}
          <Button pending={refresh.pending} onClick={() => refresh.run({ id })}>
            {t("refresh")}
          </Button>
          {auth === "oauth" && (
            <Button variant="ghost" pending={signOut.pending} onClick={() => signOut.run({ id })}>
              {t("signOut")}
            </Button>
          )}
        </div>
      )}
      <SavedSwitch
        label={t("enabled")}
        hint={t("enabledHint", { pattern: `${server.prefix}*` })}
        on={enabled}
        save={(on) => updateServerAction({ id, enabled: on })}
      />
    </div>
  );
}
