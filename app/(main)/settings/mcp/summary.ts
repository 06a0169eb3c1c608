import { getTranslations } from "next-intl/server";
import { load } from "@/app/_server/page";
import { listMcpServers } from "@/lib/features/extensions/mcp/views";

export async function mcpSummary(): Promise<string> {
  const [t, servers] = await Promise.all([getTranslations("mcp"), load(listMcpServers)]);
  const names = servers
    .reverse()
    .filter(({ enabled }) => enabled)
    .map(({ name, state, changedCount }) => (state !== "ready" || changedCount > 0 ? t("failing", { name }) : name));
  return names.join(" · ") || t("summary");
}
