import { settingsOf } from "@/lib/core/accounts/settings";
import { requireConversation } from "@/lib/core/conversations/conversations";
import { toUsd } from "@/lib/core/runs/budgets";
import { expectedUsage, meter } from "@/lib/core/runs/meter";
import { type Outlook, outlookOf } from "@/lib/core/runs/outlook";
import { IMAGE_TOKENS } from "@/lib/core/runs/request";
import { type ShownSummary, shownSummary } from "@/lib/core/runs/steps";
import { Tally } from "@/lib/core/runs/tally";
import { briefingsFor } from "@/lib/core/runs/toolbox";
import type { Entry } from "@/lib/core/runs/transcript";
import { headByHand, tokensOf } from "@/lib/core/runs/window";
import { CHAT } from "@/lib/features/tasks/chat-tools";
import type { Scope } from "@/lib/platform/ctx";
import { transact } from "@/lib/platform/db/transact";
import { type Actor, ById, type Procedure, procedure } from "@/lib/platform/operation";

type Parts = Record<"instructions" | "tools" | "summary" | "messages" | "results" | "notes" | "images", number>;

/** Tokens are Errand's own estimates, the ones that it compacts by, but for those of `last`. */
export type Context = {
  /** Null while no model is connected. */
  model: { name: string; contextTokens: number } | null;
  /** The sum of the parts. */
  used: number;
  /** Past this, the oldest messages are summarised unasked. */
  limit: number | null;
  parts: Parts;
  /** The last request, as its provider counted it. */
  last: { inputTokens: number; cachedTokens: number } | null;
  /** What the model sees in place of the oldest messages. */
  summary: ShownSummary | null;
  /** Whether it can be compacted now, or why not. */
  compaction: "possible" | "unneeded" | "busy" | "running";
  /** About what a model's summary would cost. Null when the price is unknown. */
  summaryUsd: number | null;
};

/** How far back to look for a request that was answered. */
const RECENT_RUNS = 5;

function partOf({ body }: Entry): keyof Parts {
  if (body.role === "summary") return "summary";
  if (body.role === "user") return body.person ? "messages" : "notes";
  return body.role === "tool" || body.calls.length > 0 ? "results" : "messages";
}

function partsOf({ shown, next }: Outlook): Parts {
  const { system = 0, tools = 0, images = [], shown: entries = shown } = next?.layout ?? {};
  const parts = { instructions: system, tools, summary: 0, messages: 0, results: 0, notes: 0 };
  const all = { ...parts, images: images.length * IMAGE_TOKENS };
  for (const entry of entries) all[partOf(entry)] += entry.tokens;
  return all;
}

export function compactionOf({ open, entries, shown }: Outlook): Context["compaction"] {
  if (open) return Tally.parse(open.tally).compacting ? "running" : "busy";
  // So that a second press does not eat into what the first one kept.
  return entries.at(-1)?.body.role !== "summary" && headByHand(shown).length > 0 ? "possible" : "unneeded";
}

async function lastRequest({ db }: Scope, userId: string, threadId: string): Promise<Context["last"]> {
  const [last] = await db.$queryRaw<NonNullable<Context["last"]>[]>`
    SELECT s."inputTokens", s."cachedTokens"
    FROM (SELECT "id", "seq" FROM "Run" WHERE "threadId" = ${threadId} AND "userId" = ${userId}
      ORDER BY "seq" DESC LIMIT ${RECENT_RUNS}) r
    JOIN "Step" s ON s."runId" = r."id" AND s."kind" = 'model' AND s."state" = 'ok'
    ORDER BY r."seq" DESC, s."seq" DESC LIMIT 1`;
  return last ?? null;
}

async function summaryCost(scope: Scope, user: Actor, { shown, next }: Outlook): Promise<number | null> {
  if (!next) return null;
  const usage = expectedUsage(next.model, Math.min(tokensOf(headByHand(shown)), next.layout.room));
  const { tokensPerDollar } = await settingsOf(scope, user.id);
  const { charge, priced } = meter(next.model, usage, scope.clock.now(), tokensPerDollar);
  return priced ? toUsd(charge) : null;
}

/** What the conversation's next request would hold, before the next message and the notes that come with it. */
export const getContext: Procedure<ById, Context> = procedure(ById, async (ctx, user, { id }) => {
  const { agentId, threadId } = await requireConversation(ctx, user.id, id);
  const briefings = await briefingsFor(ctx, user, CHAT);
  const unborn = { id: "", userId: user.id, agentId, kind: CHAT, subject: id, compacted: 0, loaded: [] };
  const outlook = await transact(ctx, "background", async (tx) => {
    const thread = threadId ? await tx.db.thread.findFirst({ where: { id: threadId, userId: user.id } }) : null;
    return outlookOf(tx, user, thread ?? unborn, briefings);
  });
  const { next, shown } = outlook;
  const parts = partsOf(outlook);
  const compaction = compactionOf(outlook);
  return {
    model: next && { name: next.model.spec.name, contextTokens: next.model.contextTokens },
    used: Object.values(parts).reduce((sum, tokens) => sum + tokens),
    limit: next && next.layout.system + next.layout.tools + next.layout.history + parts.images,
    parts,
    last: threadId ? await lastRequest(ctx, user.id, threadId) : null,
    summary: shown.flatMap(shownSummary)[0] ?? null,
    compaction,
    summaryUsd: compaction === "possible" ? await summaryCost(ctx, user, outlook) : null,
  };
});
