import { useFormatter, useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { Button } from "@/app/_ui/button";
import { cx } from "@/app/_ui/cx";
import { Fold } from "@/app/_ui/fold";
import { formatUsd } from "@/app/_ui/format";
import { Notice } from "@/app/_ui/notice";
import { useAction } from "@/app/_ui/use-action";
import type { How } from "@/lib/features/chat/compact";
import type { Context } from "@/lib/features/chat/context";
import { SummaryText } from "./compaction";
import { compactAction } from "./context-action";

/** Grey for what compacting leaves alone. */
const PARTS = [
  ["instructions", "bg-muted"],
  ["tools", "bg-edge/60"],
  ["summary", "bg-warn"],
  ["messages", "bg-accent"],
  ["results", "bg-accent/60"],
  ["notes", "bg-accent/30"],
  ["images", "bg-warn/45"],
] as const;

export function Breakdown({ context: { parts, used, limit, model, last, summary } }: { context: Context }): ReactNode {
  const t = useTranslations("context");
  const format = useFormatter();
  const shown = PARTS.filter(([part]) => parts[part] > 0);
  return (
    <>
      <div className="flex h-2 shrink-0 gap-px overflow-hidden rounded-full bg-fill">
        {shown.map(([part, colour]) => (
          <div
            key={part}
            style={{ width: `${(parts[part] / Math.max(limit ?? 0, used)) * 100}%` }}
            className={cx("min-w-0.5", colour)}
          />
        ))}
      </div>
      <dl className="flex flex-col gap-1 text-sm">
        {shown.map(([part, colour]) => (
          <div key={part} className="flex justify-between gap-4">
            <dt className="flex items-center gap-2.5">
              <span className={cx("size-2.5 rounded-xs", colour)} />
              {t(`parts.${part}`)}
            </dt>
            <dd className="text-muted tabular-nums">{format.number(parts[part])}</dd>
          </div>
        ))}
      </dl>
      <div className="flex flex-col gap-1 text-xs text-muted">
        <p>{model ? t("atLimit", { model: model.name, window: model.contextTokens }) : t("noModel")}</p>
        {last && <p>{t("last", { input: last.inputTokens, cached: last.cachedTokens })}</p>}
      </div>
      {summary && (
        <Fold summary={t("mark.sees")} className="-my-2 desk:-my-1">
          <SummaryText summary={summary} />
        </Fold>
      )}
    </>
  );
}

type Props = { id: string; context: Context; onCompacted(): void };

export function Compact({ id, context: { compaction, model, summaryUsd }, onCompacted }: Props): ReactNode {
  const t = useTranslations("context.compact");
  const { run, pending, error } = useAction(compactAction);
  const [chosen, setChosen] = useState<How | null>(null);
  const [useless, setUseless] = useState(false);

  async function compact(how: How): Promise<void> {
    setChosen(how);
    const result = await run({ id, how });
    if (!result.ok) return;
    if (result.value.state === "unneeded") setUseless(true);
    else onCompacted();
  }

  if (compaction !== "possible" || useless)
    return <p className="border-t pt-3 text-xs text-muted">{t(compaction === "possible" ? "unneeded" : compaction)}</p>;
  const hints = {
    summary: summaryUsd ? t("summaryCost", { cost: formatUsd(summaryUsd) }) : t("summaryHint"),
    local: t("localHint"),
  };
  return (
    <div className="flex flex-col gap-2.5 border-t pt-3">
      <div className="grid auto-cols-fr grid-flow-col gap-3">
        {(model ? (["summary", "local"] as const) : (["local"] as const)).map((how) => (
          <div key={how} className="flex flex-col gap-1.5">
            <Button disabled={pending} pending={pending && chosen === how} onClick={() => compact(how)}>
              {t(how)}
            </Button>
            <p className="text-xs text-muted">{hints[how]}</p>
          </div>
        ))}
      </div>
      {error ? <Notice tone="danger">{error}</Notice> : <p className="text-xs text-muted">{t("kept")}</p>}
    </div>
  );
}
