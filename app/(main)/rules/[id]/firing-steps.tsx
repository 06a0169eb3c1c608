"use client";

import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { Fold } from "@/app/_ui/fold";
import { Notice } from "@/app/_ui/notice";
import { RunTotals } from "@/app/_ui/run-figures";
import { Steps } from "@/app/_ui/steps";
import { Time } from "@/app/_ui/time";
import { getFiringAction } from "../actions";
import { useAnswer } from "../use-answer";

/** `version` changes when the run may have new steps. */
type Props = { id: string; runId: string; version: string };

/** Fetched when opened, since a page of runs has hundreds. */
export function FiringSteps(which: Props): ReactNode {
  const t = useTranslations("rules.log");
  const keeping = useTranslations("money.keeping");
  const [open, setOpen] = useState(false);
  const { result } = useAnswer(getFiringAction, open ? which : null);
  const steps = result?.ok ? result.value.runs.flatMap((run) => run.steps) : [];
  const until = result?.ok && result.value.stepsKeptUntil;
  return (
    <Fold
      summary={t("steps")}
      onToggle={({ target, currentTarget }) => target === currentTarget && setOpen(currentTarget.open)}
      className="-my-2 desk:-my-1"
    >
      <div className="ms-1.5 mb-2 border-s ps-4">
        {result?.ok && <RunTotals runs={result.value.runs} />}
        <Steps steps={steps} />
        {until && (
          <p className="mt-2 text-xs text-muted">
            {keeping.rich("checkUntil", { time: () => <Time at={until} format="date" /> })}
          </p>
        )}
        {result?.ok === false && <Notice tone="danger">{result.message}</Notice>}
        {result?.ok !== false && steps.length === 0 && (
          <p className="text-muted">{t(result ? "noSteps" : "loading")}</p>
        )}
      </div>
    </Fold>
  );
}
