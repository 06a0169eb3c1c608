"use client";

import { Pause, Play, Zap } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Button } from "@/app/_ui/button";
import { Markdown } from "@/app/_ui/markdown";
import { Notice } from "@/app/_ui/notice";
import { useAction } from "@/app/_ui/use-action";
import type { Rule } from "@/lib/features/rules/views";
import { pauseRuleAction, resumeRuleAction, runRuleAction } from "../actions";
import { useSaved } from "../saved";

export function Controls({ id, state }: Pick<Rule, "id" | "state">): ReactNode {
  const t = useTranslations("rules");
  const paused = state === "paused";
  const running = useAction(runRuleAction);
  const turning = useAction(paused ? resumeRuleAction : pauseRuleAction);
  const error = running.error ?? turning.error;
  return (
    <>
      <div className="flex flex-wrap gap-2">
        <Button pending={running.pending} onClick={() => running.run({ id })}>
          <Zap />
          {t("run")}
        </Button>
        {state !== "ended" && (
          <Button pending={turning.pending} onClick={() => turning.run({ id })}>
            {paused ? <Play /> : <Pause />}
            {t(paused ? "resume" : "pause")}
          </Button>
        )}
      </div>
      {error && <Notice tone="danger">{error}</Notice>}
    </>
  );
}

/** What saving said, for as long as it is true of the rule. */
export function Confirmation({ id, state, mode }: Pick<Rule, "id" | "state" | "mode">): ReactNode {
  const [saved] = useSaved();
  if (saved?.id !== id || saved.state !== state || saved.mode !== mode) return null;
  return (
    <>
      <Notice tone={saved.readings.every(({ ok }) => ok) ? "success" : "warn"}>
        <Markdown>{saved.confirmation}</Markdown>
      </Notice>
      {saved.runError && <Notice tone="danger">{saved.runError}</Notice>}
    </>
  );
}
