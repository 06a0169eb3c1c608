import { z } from "zod";
import { findOutbox, sendNow } from "@/lib/core/outbox/operations";
import { localTime } from "@/lib/core/runs/markup";
import { defineTool, type Tool, type ToolCall } from "@/lib/core/runs/tool";
import { CHAT, inChat, reachOf } from "@/lib/features/tasks/chat-tools";
import type { Prisma } from "@/lib/platform/db/generated/client";
import { Refusal } from "@/lib/platform/errors";
import { clip, escapeLike, oneLine } from "@/lib/platform/text";

const LISTED = 15;

function ownMessages({ run }: ToolCall): Prisma.MessageWhereInput {
  const { agentId, conversationId } = reachOf(run);
  return {
    conversationId,
    conversation: { agentId, OR: [{ projectId: null }, { projectId: run.pins.project ?? null }] },
  };
}

const outboxList = defineTool({
  name: "outbox_list",
  description:
    "See your latest messages to the person, in every chat, with each one's state and reason. For “why didn't you tell me?” and other questions on what was held, merged, lost or late.",
  effect: "read",
  kinds: [CHAT],
  onDemand: [CHAT],
  input: z.object({ word: z.string().max(200).optional().describe("Finds older ones by their text") }),
  async run({ word }, call) {
    const { ctx, user } = call;
    const text = word ? { contains: escapeLike(word), mode: "insensitive" as const } : undefined;
    // A reply that arrived is in the chat already.
    const where = { ...ownMessages(call), text, NOT: { class: "reply", state: "sent" } };
    const rows = await findOutbox(ctx, user.id, where, { limit: LISTED, offset: 0 });
    if (rows.length === 0) return "There are none. A check that found nothing says nothing: rule_list shows its runs.";
    const time = (label: string, at: Date | null): string | null => at && `${label} ${localTime(at, user.timezone)}`;
    const lines = rows.map((row) => {
      const times = [time("written", row.createdAt), time("sent", row.sentAt), time("due", row.dueAt)];
      const facts = [`${row.class} to ${row.channel}`, `${row.state}: ${row.reason ?? "queued"}`, ...times];
      return `${[...facts, row.sendable && `id ${row.id}`].filter(Boolean).join("; ")}\n${clip(oneLine(row.text), 200)}`;
    });
    const loads = rows.some(({ sendable }) => sendable) ? [outboxSend.name] : [];
    return { text: lines.join("\n\n"), untrusted: true, loads };
  },
});

const outboxSend = defineTool({
  ...inChat,
  name: "outbox_send",
  description: "Send a held or lost message now, only when the person asks for it. Never show them its id.",
  unlisted: true,
  input: z.object({ id: z.string().max(100).describe("From outbox_list") }),
  run:
    async ({ id }, call) =>
    async (tx) => {
      const [own] = await findOutbox(tx, call.user.id, { ...ownMessages(call), id }, { limit: 1, offset: 0 });
      if (!own) throw new Refusal("not_found", "There is no such message. Take an id from outbox_list.");
      await sendNow.run(tx, call.user, { id });
      return `It goes to ${own.channel} now, as its own message. Do not repeat its text.`;
    },
});

export const outboxTools: Tool[] = [outboxList, outboxSend];
