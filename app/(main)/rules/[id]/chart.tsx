import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { formatValue } from "@/app/_ui/format";
import { Section } from "@/app/_ui/frame";
import { Time } from "@/app/_ui/time";
import { type Point, plot } from "./plot";

const MOST_DOTS = 40;

/** The line stretches to its box, so the labels are HTML and each dot is the round cap of a line with no length. */
export function Chart({ values, zone }: { values: Point[]; zone: string }): ReactNode {
  const t = useTranslations("rules.chart");
  const [first, last] = [values[0], values.at(-1)];
  if (!first || !last) return null;
  const { points, ...range } = plot(values);
  const [low, high, latest] = [formatValue(range.low), formatValue(range.high), formatValue(last.value)];
  const places = points.map(({ x, y }) => `${x},${y}`);
  const dots = places.length > MOST_DOTS ? places.slice(-1) : places;
  return (
    <Section
      id="chart"
      title={t("title")}
      actions={<span className="text-sm tabular-nums">{t("latest", { latest })}</span>}
    >
      <div className="grid grid-cols-[auto_1fr] gap-x-3 gap-y-1 text-xs text-muted tabular-nums">
        <div aria-hidden className="flex flex-col justify-between text-end *:only:my-auto">
          <span>{high}</span>
          {low !== high && <span>{low}</span>}
        </div>
        <svg
          role="img"
          aria-label={t("summary", { count: values.length, first: formatValue(first.value), latest, low, high })}
          viewBox="0 0 100 100"
          preserveAspectRatio="none"
          strokeLinecap="round"
          strokeLinejoin="round"
          className="my-2.5 h-32 w-full overflow-visible fill-none stroke-accent px-1 *:[vector-effect:non-scaling-stroke]"
        >
          <path d="M0,0H100M0,100H100" className="stroke-line" />
          <polyline points={places.join(" ")} strokeWidth={2} />
          <path d={dots.map((place) => `M${place}h0`).join("")} strokeWidth={6} />
        </svg>
        <div className="col-start-2 flex justify-between gap-4">
          <Time at={first.at} format="scheduled" zone={zone} />
          <Time at={last.at} format="scheduled" zone={zone} className="text-end" />
        </div>
      </div>
    </Section>
  );
}
