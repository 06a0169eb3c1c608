import { z } from "zod";
import { setDelivery } from "@/lib/core/conversations/messages";
import type { NeedKind } from "@/lib/core/needs/kind";
import { wake } from "@/lib/platform/jobs/wake";
import { TEXTS } from "./texts";

const Payload = z.object({ messageId: z.string(), conversationId: z.string(), text: z.string(), reason: z.string() });

export const undeliveredNeed: NeedKind<z.infer<typeof Payload>> = {
  name: "undelivered",
  payload: Payload,
  show({ text, reason }, locale) {
    const t = TEXTS[locale];
    return { title: t.undelivered(reason), text, options: [t.resend, t.dismiss], acceptsText: false };
  },
  async settle(tx, user, { payload: { messageId, conversationId } }, answer) {
    if (answer === "expired" || answer.option !== 1) return;
    await tx.db.send.deleteMany({ where: { messageId, OR: [{ outcome: null }, { outcome: { not: "sent" } }] } });
    await setDelivery(
      tx,
      { id: messageId, userId: user.id },
      { state: "pending", reason: null, dueAt: tx.clock.now() },
    );
    await wake(tx, "outbox", conversationId);
  },
};
