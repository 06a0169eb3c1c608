import { dropGrants } from "@/lib/core/agents/grants";
import type { Tx } from "@/lib/platform/ctx";
import type { Conversation } from "@/lib/platform/db/generated/client";
import { holderOf } from "./conversations";

/** Whatever would point at the conversation waits for this lock, so nothing is added between a last look and its end. */
export async function freezeConversation(tx: Tx, id: string): Promise<Conversation | undefined> {
  return (await tx.db.$queryRaw<Conversation[]>`SELECT * FROM "Conversation" WHERE "id" = ${id} FOR UPDATE`)[0];
}

/** Leaves a row with no name, title or folder. The outbox passes what is still said in it on to the main conversation. */
export async function closeForGood(tx: Tx, { id, userId, agentId }: Conversation): Promise<void> {
  await dropGrants(tx, userId, { agentId, holder: holderOf(id) });
  const links = { threadId: null, sideOfId: null, branchedAtId: null, projectId: null, options: {} };
  // No name has a capital.
  await tx.db.conversation.update({
    where: { id },
    data: { ...links, closed: true, title: "", address: `Deleted ${id}` },
  });
}

/** Its tasks, rules, needs and drafts would go with it, so the caller has frozen it and moved them. */
export async function dropConversation(tx: Tx, id: string): Promise<void> {
  await tx.db.conversation.deleteMany({ where: { id, closed: true } });
}
