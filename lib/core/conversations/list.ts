import { z } from "zod";
import { plain } from "@/lib/core/accounts/fields";
import { Paging, type Procedure, procedure } from "@/lib/platform/operation";
import { oneLine } from "@/lib/platform/text";
import { DEFAULT, webChannelId } from "./conversations";
import { DIGEST, INBOUND, PUSHES } from "./messages";

export type WebConversation = {
  id: string;
  agentId: string;
  /** Empty for the main one, and until the first message. */
  title: string;
  /** It is the one that every agent has. */
  main: boolean;
  projectId: string | null;
  archived: boolean;
  /** It or its side chat holds something of the agent's that no page has shown. */
  unread: boolean;
  /** Of its last message, or else of its making. */
  activeAt: Date;
};

type Query = Paging & { agentId?: string; projectId?: string; archived?: boolean; q?: string };

/** Of what no page has shown, a push counts even if the person has written since, from elsewhere. */
const LOOK_BACK = 20;

/** The latest in use first. `q` is words that must all be in the title. Side chats are left out. */
export const listWebConversations: Procedure<Query, WebConversation[]> = procedure(
  Paging.extend({
    agentId: z.string().max(100).optional(),
    projectId: z.string().max(100).optional(),
    archived: z.union([z.boolean(), z.stringbool()]).optional(),
    q: z.string().max(200).optional(),
  }),
  ({ db }, user, { agentId = null, projectId = null, archived = null, q = "", limit, offset }) => {
    const words = oneLine(plain(q)).split(" ").filter(Boolean);
    return db.$queryRaw<WebConversation[]>`
      SELECT c."id", c."agentId", c."title", c."address" = ${DEFAULT} AS "main", c."projectId",
        c."archivedAt" IS NOT NULL AS "archived", c."activeAt",
        EXISTS (SELECT FROM "Conversation" v, LATERAL (
            SELECT "class", row_number() OVER (ORDER BY "seq" DESC) AS "nth" FROM "Message"
            WHERE "conversationId" = v."id" AND "seq" > v."shownSeq" AND "class" <> ${DIGEST}
            ORDER BY "seq" DESC LIMIT ${LOOK_BACK}) m
          WHERE (v."id" = c."id" OR v."sideOfId" = c."id")
            AND (m."class" = ANY(${PUSHES}::text[]) OR (m."nth" = 1 AND m."class" <> ${INBOUND}))) AS "unread"
      FROM (
        SELECT c.*, last."seq", GREATEST(c."createdAt", last."createdAt") AS "activeAt"
        FROM "Conversation" c LEFT JOIN LATERAL (
          SELECT "seq", "createdAt" FROM "Message" WHERE "conversationId" = c."id" ORDER BY "seq" DESC LIMIT 1) last ON TRUE
        WHERE c."userId" = ${user.id} AND c."channelId" = ${webChannelId(user.id)} AND NOT c."closed" AND c."sideOfId" IS NULL
          AND (${agentId}::text IS NULL OR c."agentId" = ${agentId})
          AND (${projectId}::text IS NULL OR c."projectId" = ${projectId})
          AND (${archived}::boolean IS NULL OR (c."archivedAt" IS NOT NULL) = ${archived})
          AND NOT EXISTS (SELECT FROM unnest(${words}::text[]) word WHERE strpos(search_fold(c."title"), search_fold(word)) = 0)
        ORDER BY "activeAt" DESC, last."seq" DESC NULLS LAST, c."id" LIMIT ${limit} OFFSET ${offset}) c
      ORDER BY c."activeAt" DESC, c."seq" DESC NULLS LAST, c."id"`;
  },
);
