"use client";

import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Button } from "@/app/_ui/button";
import { Notice } from "@/app/_ui/notice";
import { useAction } from "@/app/_ui/use-action";
import type { Agent } from "@/lib/core/agents/agents";
import { updateAgentAction } from "./settings/actions";

function Paused({ agent: { id, name } }: { agent: Agent }): ReactNode {
  const t = useTranslations("common.paused");
  const { run, pending, error } = useAction(updateAgentAction);
  const resume = (
    <Button
      aria-label={t("resumeNamed", { name })}
      pending={pending}
      onClick={() => run({ id, backgroundPaused: false })}
      className="ms-auto"
    >
      {t("resume")}
    </Button>
  );
  return (
    <Notice tone={error ? "danger" : "warn"} action={resume}>
      {error ?? t("notice", { name })}
    </Notice>
  );
}

/** Says which of the agents have their background work paused, and resumes it. */
export function PausedAgents({ agents }: { agents: Agent[] }): ReactNode {
  const paused = agents.filter(({ backgroundPaused }) => backgroundPaused);
  if (paused.length === 0) return null;
  return (
    <div className="-mt-3 flex flex-col gap-2">
      {paused.map((agent) => (
        <Paused key={agent.id} agent={agent} />
      ))}
    </div>
  );
}
