import { WEB } from "@/lib/adapters/channels/web";
import { INBOUND, isWrittenByWork, PROPOSED } from "@/lib/core/conversations/messages";
import { LARGEST_INT } from "@/lib/core/runs/budgets";
import type { Scope } from "@/lib/platform/ctx";
import { sql } from "@/lib/platform/db/sql";
import type { Described, Source } from "./source";

/** Telegram's adapter puts this line above what was forwarded, which may go on as a transcript. */
export const FORWARDED: RegExp = /^(?:Forwarded(?: from .*)?:|转发自 .*：|转发的消息：)$[\s\S]*/m;

type Row = {
  id: string;
  class: string;
  outside: boolean;
  conversationId: string;
  agentId: string;
  channel: string;
  group: boolean;
  title: string;
  /** Of the turn that wrote it, for a model's reply. */
  threadId: string | null;
  runSeq: number | null;
};

function labelOf(row: Row): string {
  const what = row.class === INBOUND ? "message from the person" : `your ${row.class}`;
  return `${what} (${row.channel}${row.group ? " group" : ""})`;
}

/** The first run of each thread that had text from outside before it. Every later reply may repeat some. */
async function exposuresOf({ db }: Scope, threadIds: string[]): Promise<Map<string, number>> {
  if (threadIds.length === 0) return new Map();
  const rows = await db.$queryRaw<{ id: string; seq: number }[]>`
    SELECT thread."id", COALESCE(LEAST(
      (SELECT "seq" FROM "Run" WHERE "threadId" = thread."id" AND "tainted" ORDER BY "seq" LIMIT 1),
      (SELECT COALESCE((SELECT "seq" FROM "Run" WHERE "id" = e."runId"), 0) FROM "Entry" e
        WHERE e."threadId" = thread."id" AND e."seq" IS NOT NULL
          AND (e."body" @> '{"untrusted": true}' OR e."body" -> 'files' -> 0 IS NOT NULL)
        ORDER BY e."seq" LIMIT 1)), ${LARGEST_INT}::int) AS "seq"
    FROM unnest(${[...new Set(threadIds)]}::text[]) AS thread("id")`;
  return new Map(rows.map(({ id, seq }) => [id, seq]));
}

function described(row: Row, exposures: Map<string, number>): Described {
  const { id, conversationId, agentId, channel, group, title, threadId, runSeq } = row;
  const unexposed = threadId !== null && runSeq !== null && runSeq < (exposures.get(threadId) ?? 0);
  const fromPerson = row.class === INBOUND;
  return {
    id,
    label: labelOf(row),
    outside: isWrittenByWork(row) || !(fromPerson || unexposed),
    details: {
      agentId,
      conversationId,
      channel,
      group,
      conversation: channel === WEB || group ? title : "",
      from: fromPerson ? "user" : "agent",
    },
  };
}

export const messageSource: Source = {
  kind: "message",
  table: "Message",
  text: '"text"',
  order: "seq",
  // A digest and a branch's copy only repeat other messages. A side chat is off the record, as is what a hook kept back.
  live: `"class" NOT IN ('digest', 'window') AND "state" IS DISTINCT FROM 'pending' AND "copyOf" IS NULL
    AND "screening" IS NULL AND NOT starts_with("key", '${PROPOSED}')
    AND "conversationId" NOT IN (SELECT aside."id" FROM "Conversation" aside WHERE aside."sideOfId" IS NOT NULL)`,
  minor: `"class" <> '${INBOUND}'`,
  inGroups: true,

  visibleTo: ({ user, agentId, groupId = null, projectId = null }) => sql`"conversationId" = ANY (ARRAY(
    SELECT c."id" FROM "Conversation" c
    WHERE c."userId" = ${user.id} AND c."agentId" = ${agentId} AND c."id" = COALESCE(${groupId}::text, c."id")
      AND (c."projectId" IS NULL OR c."projectId" = ${projectId}::text)))`,

  async describe(scope, { user, agentId }, ids) {
    // What never reached the person is no past message. The web shows everything.
    const rows = await scope.db.$queryRaw<Row[]>`
      SELECT m."id", m."class", m."outside", m."conversationId", c."agentId", c."group", c."title", h."kind" AS "channel",
        r."threadId", r."seq" AS "runSeq"
      FROM "Message" m JOIN "Conversation" c ON c."id" = m."conversationId" JOIN "Channel" h ON h."id" = c."channelId"
        LEFT JOIN "Step" s ON m."class" = 'reply' AND starts_with(m."key", 'step:') AND s."id" = substr(m."key", 6)
        LEFT JOIN "Run" r ON r."id" = s."runId"
      WHERE m."userId" = ${user.id} AND m."id" = ANY (${ids})
        AND (m."class" = ${INBOUND} OR m."state" IN ('sent', 'merged', 'unknown') OR h."kind" = ${WEB})`;
    const exposures = await exposuresOf(scope, agentId ? rows.flatMap(({ threadId }) => threadId ?? []) : []);
    return rows.map((row) => described(row, exposures));
  },
};
