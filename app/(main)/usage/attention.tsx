import Link from "next/link";
import { useFormatter, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Section } from "@/app/_ui/frame";
import type { Usage } from "@/lib/features/usage/usage";
import { Bars, DayTable, Legend } from "./bars";

const PUSHES = ["sent", "held", "merged"] as const;
const COUNTS = [...PUSHES, "asked", "answered"] as const;

function Figure({
  name,
  total,
  hint,
  children,
}: {
  name: string;
  total: string;
  hint: string;
  children: ReactNode;
}): ReactNode {
  return (
    <figure className="row-span-2 grid grid-rows-subgrid gap-y-1">
      <figcaption>
        <span className="flex items-baseline justify-between gap-4">
          <span className="text-sm font-medium">{name}</span>{" "}
          <span className="text-xl font-semibold tabular-nums">{total}</span>
        </span>
        <span className="block text-xs text-muted">{hint}</span>
      </figcaption>
      <div className="flex flex-col gap-1.5">{children}</div>
    </figure>
  );
}

/** A push can be held, then merged or sent, so the three are not stacked. They share one scale. */
export function AttentionByDay({ usage: { total, days } }: { usage: Usage }): ReactNode {
  const [t, formatter] = [useTranslations("usage.attention"), useFormatter()];
  const format = (count: number): string => formatter.number(count);
  const busy = days.filter((day) => COUNTS.some((what) => day[what] > 0));
  const top = Math.max(...days.flatMap((day) => PUSHES.map((what) => day[what])));
  const outbox = (
    <Link href="/outbox" prefetch={false} className="link -my-2.5 flex min-h-11 items-center text-sm">
      {t("outbox")}
    </Link>
  );
  return (
    <Section id="attention" title={t("title")} actions={outbox}>
      {busy.length === 0 ? (
        <p className="text-sm text-muted">{t("none")}</p>
      ) : (
        <>
          <div className="grid gap-x-10 gap-y-7 sm:grid-cols-2">
            {PUSHES.map((what) => (
              <Figure key={what} name={t(`names.${what}`)} total={format(total[what])} hint={t(`hints.${what}`)}>
                <Bars
                  {...{ top, format }}
                  name={t(`names.${what}`)}
                  bars={days.map((day) => ({ date: day.date, value: day[what] }))}
                />
              </Figure>
            ))}
            <Figure
              name={t("names.asked")}
              total={format(total.asked)}
              hint={t("hints.asked", { answered: total.answered })}
            >
              <Bars
                format={format}
                name={t("names.asked")}
                bars={days.map(({ date, asked, answered }) => ({ date, value: asked, solid: answered }))}
              />
              {total.asked > total.answered && <Legend solid={t("columns.answered")} outline={t("unanswered")} />}
            </Figure>
          </div>
          <DayTable
            name={t("byDay")}
            columns={COUNTS.map((what) => t(`columns.${what}`))}
            rows={busy.map((day) => ({ date: day.date, cells: COUNTS.map((what) => format(day[what])) }))}
          />
        </>
      )}
    </Section>
  );
}
