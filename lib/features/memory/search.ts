import type { Source } from "@/lib/features/search/source";
import { sql } from "@/lib/platform/db/sql";
import { labelOf, reachedBy, within } from "./memory";

export const memorySource: Source = {
  kind: "memory",
  table: "Memory",
  text: '"text"',
  order: "number",
  visibleTo: ({ agentId, projectId = null }) =>
    sql`("agentId" IS NULL OR "agentId" = ${agentId}) AND ("projectId" IS NULL OR "projectId" = ${projectId}::text)`,

  async describe({ db }, { user, agentId, projectId }, ids) {
    const rows = await db.memory.findMany({
      where: { ...reachedBy({ userId: user.id, agentId, projectId }), id: { in: ids } },
    });
    return rows.map((row) => ({
      id: row.id,
      label: `memory ${labelOf(row)}`,
      outside: false,
      details: { label: labelOf(row), agentId: row.agentId },
    }));
  },

  forgotten: ({ db }, userId, agentId) => db.forgetting.findMany({ where: within({ userId, agentId }) }),
};
