import { ChevronRight } from "lucide-react";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { Notice } from "@/app/_ui/notice";
import { RunTotals } from "@/app/_ui/run-figures";
import { useFetched } from "@/app/_ui/use-fetched";
import type { RunDetails, ShownSummary, Step } from "@/lib/core/runs/steps";

/** As plain text, which is how the model gets it. */
export function SummaryText({ summary: { text, words } }: { summary: ShownSummary }): ReactNode {
  const t = useTranslations("context.mark");
  return (
    <div className="flex flex-col gap-2 rounded-control bg-sunken px-3.5 py-3 text-sm wrap-anywhere whitespace-pre-wrap">
      <p>{text}</p>
      {words.length > 0 && <p className="mt-1 text-xs font-medium text-muted">{t("words")}</p>}
      {words.map((said, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: they never move, and two may be alike
        <p key={index} className="border-s-2 ps-2.5">
          {said}
        </p>
      ))}
    </div>
  );
}

function Details({ step }: { step: Step }): ReactNode {
  const t = useTranslations("context");
  const { value: run, error } = useFetched<RunDetails>(`/runs/${step.runId}`);
  if (error) return <Notice tone="danger">{error}</Notice>;
  const summary = run?.summaries.find(({ stepId }) => stepId === step.id);
  if (!summary) return <p className="text-sm text-muted">{t(run ? "mark.gone" : "loading")}</p>;
  const { replaced, tokens } = summary;
  return (
    <div className="flex flex-col gap-2 pb-2">
      <p className="text-xs text-muted">{t("mark.lead")}</p>
      <SummaryText summary={summary} />
      {replaced !== null && <p className="text-xs text-muted">{t("mark.saved", { replaced, tokens })}</p>}
      <RunTotals runs={[{ workedMs: step.tookMs ?? 0, steps: [step] }]} />
    </div>
  );
}

/** The line across the conversation where its history was compacted. */
export function Compaction({ step }: { step: Step }): ReactNode {
  const t = useTranslations("context.mark");
  const [open, setOpen] = useState(false);
  return (
    <details data-compaction onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary className="flex min-h-11 list-none items-center gap-1.5 rounded-md text-xs text-muted select-none before:me-1.5 before:flex-1 before:border-t after:ms-1 after:flex-1 after:border-t hover:text-ink desk:min-h-8 [&::-webkit-details-marker]:hidden">
        {t(step.name ? "summary" : "local")}
        <ChevronRight className="size-3.5 transition-transform [[open]>summary>&]:rotate-90" />
      </summary>
      {open && <Details step={step} />}
    </details>
  );
}
