import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { Run, Step } from "@/lib/core/runs/steps";
import { formatUsd } from "./format";

export function Took({ ms }: { ms: number }): ReactNode {
  const t = useTranslations("context.timeline");
  const seconds = Math.round(ms / 1_000);
  if (ms < 1_000) return t("milliseconds", { count: ms });
  if (seconds < 60) return t("seconds", { count: seconds < 10 ? Math.round(ms / 100) / 10 : seconds });
  return t("minutes", { minutes: Math.floor(seconds / 60), seconds: seconds % 60 });
}

/** The tokens, cache hits and cost of the calls that have ended. None if no model was called. */
export function useSpending(steps: Step[]): string[] {
  const t = useTranslations();
  const calls = steps.filter(({ kind, name, state }) => kind !== "tool" && name && state !== "started");
  if (calls.length === 0) return [];
  const sum = (field: "inputTokens" | "cachedTokens" | "outputTokens" | "costUsd"): number =>
    calls.reduce((all, step) => all + (step[field] ?? 0), 0);
  const cost = formatUsd(sum("costUsd"));
  const unknown = sum("costUsd") > 0 ? t("context.timeline.partlyPriced", { cost }) : t("chat.steps.unpriced");
  return [
    t("chat.steps.tokens", { input: sum("inputTokens"), output: sum("outputTokens") }),
    ...(sum("cachedTokens") > 0 ? [t("context.timeline.cached", { count: sum("cachedTokens") })] : []),
    calls.some(({ costUsd }) => costUsd === null) ? unknown : cost,
  ];
}

/** What these runs took in all. */
export function RunTotals({ runs }: { runs: Pick<Run, "workedMs" | "steps">[] }): ReactNode {
  const spending = useSpending(runs.flatMap(({ steps }) => steps));
  const workedMs = runs.reduce((all, run) => all + run.workedMs, 0);
  if (spending.length === 0) return null;
  return (
    <p data-totals className="text-xs text-muted tabular-nums">
      {workedMs > 0 && (
        <>
          <Took ms={workedMs} />
          {" · "}
        </>
      )}
      {spending.join(" · ")}
    </p>
  );
}
