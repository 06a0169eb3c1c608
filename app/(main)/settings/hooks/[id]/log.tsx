import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Fold } from "@/app/_ui/fold";
import { Time } from "@/app/_ui/time";
import type { HookCall } from "@/lib/features/extensions/hooks/views";
import { CallState } from "../state";

const KINDS = ["chat", "task", "check", "test"] as const;

export function Printed({ summary, text }: { summary: string; text: string }): ReactNode {
  return (
    <Fold summary={summary}>
      <pre className="rounded-control bg-sunken px-3 py-2 font-mono text-xs wrap-anywhere whitespace-pre-wrap">
        {text}
      </pre>
    </Fold>
  );
}

export function Log({ calls }: { calls: HookCall[] }): ReactNode {
  const t = useTranslations("hooks");
  if (calls.length === 0) return <p className="text-sm text-muted">{t("log.none")}</p>;
  return (
    <ul className="flex flex-col divide-y">
      {calls.map(({ id, point, about, state, text, detail, ms, createdAt }) => {
        const kind = KINDS.find((each) => each === about);
        return (
          <li key={id} className="flex flex-col gap-1 py-2.5">
            <div className="flex flex-wrap items-center gap-x-3 gap-y-1 text-sm">
              <CallState state={state} />
              <span className="min-w-0 wrap-anywhere">
                {[t(`points.${point}`), kind ? t(`about.${kind}`) : about].filter(Boolean).join(" · ")}
              </span>
              <span className="ms-auto flex gap-3 text-xs text-muted tabular-nums">
                {ms !== null && <span>{t("log.ms", { ms })}</span>}
                <Time at={createdAt} />
              </span>
            </div>
            {text && <p className="text-sm wrap-anywhere whitespace-pre-wrap text-muted">{text}</p>}
            {detail && <Printed summary={t("log.detail")} text={detail} />}
          </li>
        );
      })}
    </ul>
  );
}
