import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { type Status, StatusChip } from "@/app/_ui/status-chip";
import type { Hook, HookCall } from "@/lib/features/extensions/hooks/views";

const LOOKS: Record<HookCall["state"], Status> = {
  pending: "queued",
  started: "running",
  passed: "done",
  noted: "ok",
  blocked: "paused",
  failed: "failed",
  unknown: "unknown",
};

export function CallState({ state }: Pick<HookCall, "state">): ReactNode {
  const t = useTranslations("hooks.states");
  return <StatusChip status={LOOKS[state]} label={t(state)} />;
}

export const isFailing = ({ enabled, lastCall }: Hook): boolean => enabled && lastCall?.state === "failed";
