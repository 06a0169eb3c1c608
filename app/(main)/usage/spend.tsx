import { useFormatter, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { formatUsd } from "@/app/_ui/format";
import { Section } from "@/app/_ui/frame";
import type { Spend } from "@/lib/features/usage/spend";
import type { Usage } from "@/lib/features/usage/usage";
import { Bars, DayTable, Legend } from "./bars";

const tokensOf = ({ inputTokens, outputTokens }: Spend): number => inputTokens + outputTokens;

/** With nothing that is known to have cost money, dollars would say nothing true, so the chart is of tokens. */
export function SpendByDay({ usage: { total, days } }: { usage: Usage }): ReactNode {
  const [t, formatter] = [useTranslations("usage.spend"), useFormatter()];
  const { costUsd, spentUsd, unpricedTokens, calls, cutCalls, cachedTokens, inputTokens } = total;
  if (calls === 0)
    return (
      <Section id="spend" title={t("title")}>
        <p className="text-sm text-muted">{t("none")}</p>
      </Section>
    );
  const [inTokens, unpriced] = [costUsd === 0, unpricedTokens > 0];
  const tokens = (count: number): string => t("tokens", { tokens: count });
  const facts = [
    t("calls", { calls }),
    !(inTokens && unpriced) && tokens(tokensOf(total)),
    cachedTokens > 0 && t("cached", { share: Math.min(cachedTokens / inputTokens, 1) }),
  ];
  return (
    <Section id="spend" title={t("title")}>
      <div>
        <p className="text-3xl/10 font-semibold tracking-tight tabular-nums">
          {inTokens && unpriced ? tokens(tokensOf(total)) : formatUsd(costUsd)}
        </p>
        <p className="text-sm text-muted">{facts.filter(Boolean).join(" · ")}</p>
      </div>
      <Bars
        tall
        name={t(inTokens ? "tokensByDay" : "byDay")}
        format={inTokens ? tokens : formatUsd}
        bars={days.map(({ date, ...day }) =>
          inTokens ? { date, value: tokensOf(day) } : { date, value: day.spentUsd, solid: day.costUsd },
        )}
      />
      {unpriced && !inTokens && <Legend solid={t("cost")} outline={t("counted")} />}
      <div className="flex flex-col gap-1.5 text-xs text-muted">
        {unpriced && <p>{t("unpriced", { tokens: unpricedTokens, counted: formatUsd(spentUsd - costUsd) })}</p>}
        {cutCalls > 0 && <p>{t("cut", { calls: cutCalls })}</p>}
        {!inTokens && <p>{t("listPrices")}</p>}
      </div>
      <DayTable
        name={t("byDay")}
        columns={[t("cost"), t("callsColumn"), t("tokensColumn"), ...(unpriced ? [t("unpricedColumn")] : [])]}
        rows={days
          .filter((day) => day.calls > 0)
          .map((day) => ({
            date: day.date,
            cells: [
              day.costUsd === 0 && day.unpricedTokens > 0 ? "–" : formatUsd(day.costUsd),
              ...[day.calls, tokensOf(day), day.unpricedTokens].map((count) => formatter.number(count)),
            ],
          }))}
      />
    </Section>
  );
}
