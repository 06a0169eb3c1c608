import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Fold } from "@/app/_ui/fold";
import { Section } from "@/app/_ui/frame";
import { Markdown } from "@/app/_ui/markdown";
import { RunTotals } from "@/app/_ui/run-figures";
import { StatusChip } from "@/app/_ui/status-chip";
import { Steps } from "@/app/_ui/steps";
import { Time } from "@/app/_ui/time";
import type { Run } from "@/lib/core/runs/steps";
import type { TaskDetails } from "@/lib/features/tasks/views";

export function RetryTime({ at }: { at: Run["createdAt"] }): ReactNode {
  const t = useTranslations("tasks.runs");
  return t.rich("retryAt", { time: () => <Time at={at} format="clock" /> });
}

export function Runs({ task: { runs, status, transcript } }: { task: TaskDetails }): ReactNode {
  const t = useTranslations("tasks.runs");
  const keeping = useTranslations("money.keeping");
  const dated = (text: "stepsRemoved" | "stepsUntil", at: Date): ReactNode =>
    keeping.rich(text, { time: () => <Time at={at} format="date" /> });
  return (
    <Section id="runs" title={t("title")}>
      {transcript.removedAt && <p className="text-sm text-muted">{dated("stepsRemoved", transcript.removedAt)}</p>}
      <ol className="flex flex-col gap-4">
        {runs.map(({ id, outcome, failure, retryAt, workedMs, createdAt, steps }, index) => (
          <li key={id} className="flex flex-col gap-1">
            <div className="flex items-center gap-3">
              <h3 className="text-sm font-medium">{t("run", { number: index + 1 })}</h3>
              <StatusChip status={outcome ?? status} />
              <Time at={createdAt} className="ms-auto text-xs text-muted" />
            </div>
            <RunTotals runs={[{ workedMs, steps }]} />
            {failure && (
              <div className="text-sm text-muted">
                <Markdown>{failure}</Markdown>
              </div>
            )}
            {retryAt && (
              <p className="text-sm text-warn">
                <RetryTime at={retryAt} />
              </p>
            )}
            {steps.length > 0 && (
              <Fold summary={t("steps", { count: steps.length })}>
                <Steps steps={steps} />
              </Fold>
            )}
          </li>
        ))}
      </ol>
      {transcript.keptUntil && runs.some(({ steps }) => steps.length > 0) && (
        <p className="text-xs text-muted">{dated("stepsUntil", transcript.keptUntil)}</p>
      )}
    </Section>
  );
}
