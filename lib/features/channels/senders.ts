import { closeConversations, reopenConversations } from "@/lib/core/conversations/conversations";
import { MENU_JOB } from "@/lib/features/extensions/templates/operations";
import type { Tx } from "@/lib/platform/ctx";
import type { Sender } from "@/lib/platform/db/generated/client";
import { Refusal } from "@/lib/platform/errors";
import { newId } from "@/lib/platform/ids";
import type { Job } from "@/lib/platform/jobs/job";
import { wake } from "@/lib/platform/jobs/wake";

type Speaker = Pick<Sender, "channelId" | "userId">;

/** The key of a message from or to a sender. It names them, and so tells which conversations are theirs. */
export function keyFor(serviceId: string, key: string): string {
  return `sender:${serviceId}:${key}`;
}

/** Where the user's present senders have spoken on this channel, if only in a message that still waits. */
async function addressesOf(tx: Tx, { channelId, userId }: Speaker): Promise<Set<string>> {
  const senders = await tx.db.sender.findMany({ where: { channelId, userId } });
  const OR = senders
    .flatMap(({ serviceId }) => serviceId ?? [])
    .flatMap((id) => [
      { messages: { some: { key: { startsWith: keyFor(id, "") } } } },
      { arrivals: { some: { event: { path: ["sender", "id"], equals: id } } } },
    ]);
  if (OR.length === 0) return new Set();
  const spoken = await tx.db.conversation.findMany({ where: { channelId, userId, OR } });
  return new Set(spoken.map(({ address }) => address));
}

/**
 * Leaves open the conversations of present senders and no others, so that nothing goes to a former one. It looks at
 * every user's, since an account that this user has just taken may have lost its sender with another's agent.
 */
export async function followSenders(tx: Tx, speaker: Speaker): Promise<void> {
  const { channelId } = speaker;
  // Read first, so that one which begins meanwhile is not taken for nobody's.
  const all = await tx.db.conversation.findMany({ where: { channelId }, orderBy: { id: "asc" } });
  for (const userId of new Set([speaker.userId, ...all.map((conversation) => conversation.userId)])) {
    const theirs = await addressesOf(tx, { channelId, userId });
    for (const { address, closed, menu } of all.filter((conversation) => conversation.userId === userId)) {
      if (closed && theirs.has(address)) await reopenConversations(tx, { channelId, userId, address });
      if (!closed && !theirs.has(address)) await closeConversations(tx, { channelId, userId, address });
      if (menu && !theirs.has(address)) await wake(tx, MENU_JOB, userId);
    }
    tx.live.changed(tx, userId);
  }
}

/** An agent takes its senders with it, and those may have had conversations with other agents. */
export const sendersJob: Job = {
  name: "senders",
  priority: "chat",
  onAgentDeleted: true,
  run: (_ctx, userId, lease) =>
    lease.commit(async (tx) => {
      const used = { mode: { not: null }, conversations: { some: { userId, closed: false } } };
      for (const { id } of await tx.db.channel.findMany({ where: used }))
        await followSenders(tx, { channelId: id, userId });
      return null;
    }),
};

/** Lets these accounts speak for the user. Gives the ids of the senders that are new. */
export async function allowSenders(
  tx: Tx,
  { channelId, userId, agentId }: Speaker & { agentId: string },
  serviceIds: string[],
): Promise<string[]> {
  const where = { channelId, serviceId: { in: serviceIds }, userId: { not: userId } };
  const taken = await tx.db.sender.findFirst({ where });
  if (taken) {
    throw new Refusal(
      "conflict",
      `allow: ${taken.serviceId} is paired with another user.`,
      `${taken.serviceId} 已经和另一位用户配对。`,
    );
  }
  const createdAt = tx.clock.now();
  const data = serviceIds.map((serviceId) => ({ id: newId(), channelId, userId, agentId, serviceId, createdAt }));
  return (await tx.db.sender.createManyAndReturn({ data, skipDuplicates: true })).map(({ id }) => id);
}
