import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { StatusChip } from "@/app/_ui/status-chip";
import type { McpServer } from "@/lib/features/extensions/mcp/views";

const LOOKS = { ready: "ok", unauthorized: "paused", failing: "failing", off: "stopped" } as const;

export function State({ state }: Pick<McpServer, "state">): ReactNode {
  return <StatusChip status={LOOKS[state]} label={useTranslations("mcp.state")(state)} />;
}
