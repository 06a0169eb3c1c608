import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { formatUsd } from "@/app/_ui/format";
import type { Task } from "@/lib/features/tasks/views";

/** With unpriced tokens, `spentUsd` is only what they count for in the budget, so it is not shown as a cost. */
export function Cost({ task: { spentUsd, unpricedTokens } }: { task: Task }): ReactNode {
  const t = useTranslations("tasks");
  if (unpricedTokens > 0) return <span>{t("unpriced", { tokens: unpricedTokens })}</span>;
  return spentUsd > 0 && <span>{formatUsd(spentUsd)}</span>;
}
