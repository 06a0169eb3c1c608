import { useFormatter, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { cx } from "@/app/_ui/cx";
import { Fold } from "@/app/_ui/fold";

/** A value too small to see still gets this much of the height, so that it is not taken for none. */
const LEAST = 2;
/** Fewer days than this leave room beside their bars, which would else be blocks. */
const NARROW_FROM = 14;

/** `solid` is the part of `value` that is drawn filled. The rest is an outline. */
type Bar = { date: string; value: number; solid?: number };

type Props = { name: string; bars: Bar[]; format(value: number): string; top?: number; tall?: boolean };

function useDay(): (date: string) => string {
  const formatter = useFormatter();
  return (date) => formatter.dateTime(new Date(date), { month: "short", day: "numeric", timeZone: "UTC" });
}

/** A bar for each day. It stretches to its box, so the labels are HTML. `top` gives several charts one scale. */
export function Bars({ name, bars, format, top, tall }: Props): ReactNode {
  const [t, day] = [useTranslations("usage.chart"), useDay()];
  const [first, last] = [bars[0], bars.at(-1)];
  if (!first || !last) return null;
  const peak = bars.reduce((best, bar) => (bar.value > best.value ? bar : best));
  const scale = top ?? peak.value;
  const heightOf = (value: number): number => (value > 0 ? Math.max((value / scale) * 100, LEAST) : 0);
  const width = 0.7 * Math.min(bars.length / NARROW_FROM, 1);
  const span = { name, from: day(first.date), to: day(last.date) };
  return (
    <div className="flex flex-col gap-1 text-xs text-muted tabular-nums">
      <span aria-hidden className="min-h-5">
        {peak.value > 0 && format(scale)}
      </span>
      <svg
        role="img"
        aria-label={
          peak.value > 0 ? t("summary", { ...span, most: format(peak.value), day: day(peak.date) }) : t("none", span)
        }
        viewBox={`0 0 ${bars.length} 100`}
        preserveAspectRatio="none"
        className={cx("w-full overflow-visible **:[vector-effect:non-scaling-stroke]", tall ? "h-36" : "h-14")}
      >
        <path d={`M0,0H${bars.length}M0,100H${bars.length}`} className="stroke-line" />
        {bars.map(({ date, value, solid = value }, index) => {
          const box = (part: number): object => {
            const height = heightOf(part);
            return { x: index + (1 - width) / 2, y: 100 - height, width, height };
          };
          return (
            value > 0 && (
              <g key={date} className="hover:opacity-75">
                <title>{t("bar", { day: day(date), value: format(value) })}</title>
                {solid < value && <rect {...box(value)} className="fill-accent-soft stroke-accent" />}
                {solid > 0 && <rect {...box(solid)} className="fill-accent stroke-accent" />}
              </g>
            )
          );
        })}
      </svg>
      <div aria-hidden className="flex justify-between gap-4">
        <span>{span.from}</span>
        {first !== last && <span>{span.to}</span>}
      </div>
    </div>
  );
}

/** Names the filled and the outlined part. */
export function Legend({ solid, outline }: { solid: string; outline: string }): ReactNode {
  return (
    <p className="flex flex-wrap gap-x-4 text-xs text-muted">
      {[solid, outline].map((label) => (
        <span key={label} className="flex items-center gap-1.5">
          <span
            className={cx("size-2.5 shrink-0 border border-accent", label === solid ? "bg-accent" : "bg-accent-soft")}
          />
          {label}
        </span>
      ))}
    </p>
  );
}

type Table = { name: string; columns: string[]; rows: { date: string; cells: string[] }[] };

/** A chart's figures, newest first. Days with nothing are left out by the caller. */
export function DayTable({ name, columns, rows }: Table): ReactNode {
  const [t, day] = [useTranslations("usage.chart"), useDay()];
  return (
    <Fold summary={t("table", { name })}>
      <table aria-label={name} className="w-full text-xs tabular-nums">
        <thead className="text-muted">
          <tr>
            {[t("day"), ...columns].map((column) => (
              <th
                key={column}
                scope="col"
                className="py-1.5 text-end align-bottom font-normal not-first:ps-2 first:text-start"
              >
                {column}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.toReversed().map(({ date, cells }) => (
            <tr key={date} className="border-t">
              <th scope="row" className="py-1.5 text-start font-normal whitespace-nowrap">
                {day(date)}
              </th>
              {columns.map((column, index) => (
                <td key={column} className="py-1.5 ps-2 text-end">
                  {cells[index]}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </Fold>
  );
}
