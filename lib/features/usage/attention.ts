import { isQuestion } from "@/lib/core/needs/kind";
import type { Scope } from "@/lib/platform/ctx";
import { rowsOf, type Sql, sql } from "@/lib/platform/db/sql";
import { type Days, dayIn, within } from "./days";

export type Attention = {
  /** Pushes that went out. A digest is one, and what the person saw on a page first is none. */
  sent: number;
  /** Pushes that the outbox began to hold, whatever became of them. */
  held: number;
  /** Pushes that went as a line of a digest. */
  merged: number;
  /** Needs that put a question or an approval. */
  asked: number;
  /** Of those asked, whenever the answer came. */
  answered: number;
};

type Row = { what: keyof Attention; day: number; count: number };

/** Each part reads one index's range. Sent messages are indexed by conversation. */
export function attentionQuery(userId: string, days: Days, questions: string[]): Sql {
  return sql`
    WITH "gone" AS (
      SELECT m."id", m."class", m."key", ${dayIn(days, 'm."sentAt"')} AS "day"
      FROM "Conversation" c JOIN "Message" m ON m."conversationId" = c."id"
      WHERE c."userId" = ${userId} AND ${within(days, 'm."sentAt"')} AND m."class" <> 'reply'
    ), "needs" AS (
      SELECT "state", ${dayIn(days, '"createdAt"')} AS "day" FROM "Need"
      WHERE "userId" = ${userId} AND ${within(days, '"createdAt"')} AND "kind" = ANY(${questions})
    )
    SELECT "what", "day", count(*)::int AS "count" FROM (
      SELECT 'sent' AS "what", "day" FROM "gone" WHERE NOT ("class" = 'digest' AND starts_with("key", 'away:'))
      UNION ALL SELECT 'merged', d."day" FROM "gone" d JOIN "Message" m ON m."digestId" = d."id"
        WHERE d."class" = 'digest' AND m."class" NOT IN ('reply', 'window')
      UNION ALL SELECT 'held', ${dayIn(days, '"heldAt"')} FROM "Message"
        WHERE "userId" = ${userId} AND ${within(days, '"heldAt"')} AND "class" NOT IN ('reply', 'digest')
      UNION ALL SELECT 'asked', "day" FROM "needs"
      UNION ALL SELECT 'answered', "day" FROM "needs" WHERE "state" = 'answered'
    ) "counted" GROUP BY 1, 2`;
}

export async function attentionOf(
  scope: Scope,
  userId: string,
  days: Days,
): Promise<{ total: Attention; days: Attention[] }> {
  const questions = scope.seams.needKinds.filter(isQuestion).map(({ name }) => name);
  const none = (): Attention => ({ sent: 0, held: 0, merged: 0, asked: 0, answered: 0 });
  const counted = { total: none(), days: days.dates.map(none) };
  for (const { what, day, count } of await rowsOf<Row>(scope, attentionQuery(userId, days, questions))) {
    for (const counts of [counted.total, counted.days[day]]) if (counts) counts[what] += count;
  }
  return counted;
}
