import { ListTree } from "lucide-react";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { IconButton } from "@/app/_ui/button";
import { Notice } from "@/app/_ui/notice";
import { RunTotals } from "@/app/_ui/run-figures";
import { Steps } from "@/app/_ui/steps";
import { useFetched } from "@/app/_ui/use-fetched";
import type { RunDetails } from "@/lib/core/runs/steps";

/** Fetched when opened, so that a page of replies carries no model's steps. */
function TurnTimeline({ runId }: { runId: string }): ReactNode {
  const t = useTranslations("context");
  const { value: run, error } = useFetched<RunDetails>(`/runs/${runId}`);
  return (
    <fieldset aria-label={t("timeline.title")} className="ms-1.5 mb-3 min-w-0 border-s ps-4">
      {error && <Notice tone="danger">{error}</Notice>}
      {!run && !error && <p className="text-sm text-muted">{t("loading")}</p>}
      {run?.steps.length === 0 && <p className="text-sm text-muted">{t("timeline.empty")}</p>}
      {run && <RunTotals runs={[run]} />}
      {run && <Steps steps={run.steps} />}
    </fieldset>
  );
}

/** A button for a reply's row of buttons, and what it opens under them. */
export function useTurnTimeline(runId: string | null): { button: ReactNode; panel: ReactNode } {
  const t = useTranslations("context.timeline");
  const [open, setOpen] = useState(false);
  return {
    button: runId && (
      <IconButton
        label={t("title")}
        aria-expanded={open}
        onClick={() => setOpen(!open)}
        className="aria-expanded:text-accent"
      >
        <ListTree />
      </IconButton>
    ),
    panel: runId && open && <TurnTimeline runId={runId} />,
  };
}
