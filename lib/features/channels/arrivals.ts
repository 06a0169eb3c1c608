import type { InboundMessage } from "@/lib/adapters/channels/service";
import { actorOf } from "@/lib/core/accounts/users";
import { lockConversation } from "@/lib/core/conversations/screening";
import { later } from "@/lib/platform/clock";
import type { Scope, Tx } from "@/lib/platform/ctx";
import type { Conversation } from "@/lib/platform/db/generated/client";
import type { Job } from "@/lib/platform/jobs/job";
import { wake } from "@/lib/platform/jobs/wake";
import { type Fetching, isPassing, lossOf, storeFile, wordsOf } from "./attachments";
import { type Contents, deliver, nothing, tellSender } from "./deliver";
import { StoredMessage } from "./events";
import { TEXTS } from "./texts";

/** An album has no end marker, so it is whole once nothing of it has come for this long. */
const ALBUM_MS = 1_000;
const RETRY_MS = [2_000, 10_000, 30_000];
const MOST_FILES = 20;
const LOOK_AHEAD = 100;

type Waiting = { seq: number; event: InboundMessage; failures: number; createdAt: Date };
/** What becomes one message. */
type Batch = [Waiting, ...Waiting[]];

export async function hasArrivals(scope: Scope, conversationId: string): Promise<boolean> {
  return (await scope.db.arrival.findFirst({ where: { conversationId }, select: { seq: true } })) !== null;
}

/** Keeps a message for the job. The conversation must be locked. While others wait, the job is due or at work. */
export async function enqueue(tx: Tx, conversationId: string, event: InboundMessage): Promise<void> {
  if (!(await hasArrivals(tx, conversationId))) await wake(tx, arrivalJob, conversationId);
  await tx.db.arrival.create({ data: { conversationId, event, createdAt: tx.clock.now() } });
}

/** The first that waits, with the rest of its album. */
async function nextBatch(scope: Scope, conversationId: string): Promise<Batch | null> {
  const rows = await scope.db.arrival.findMany({
    where: { conversationId },
    orderBy: { seq: "asc" },
    take: LOOK_AHEAD,
  });
  const [first, ...rest] = rows.map((row) => ({ ...row, event: StoredMessage.parse(row.event) }));
  if (!first) return null;
  return [first, ...rest.filter(({ event }) => event.album && event.album === first.event.album)];
}

function merged([first, ...rest]: Batch): InboundMessage {
  const events = [first, ...rest].map(({ event }) => event);
  const captioned = events.filter(({ text }) => text.trim());
  const replyTo = events.find((event) => event.replyTo)?.replyTo;
  return { ...(captioned[0] ?? first.event), text: captioned.map(({ text }) => text).join("\n\n"), replyTo };
}

/** Removes a batch, and locks its conversation, so that what comes meanwhile either waits behind it or finds it gone. */
async function takeOut(tx: Tx, id: string, batch: Batch): Promise<Conversation | undefined> {
  const conversation = await lockConversation(tx, id);
  await tx.db.arrival.deleteMany({ where: { seq: { in: batch.map(({ seq }) => seq) } } });
  return conversation;
}

/** Gets a batch's files and spoken words, or says when to go on. */
async function gather(fetching: Fetching, batch: Batch): Promise<Contents | Date> {
  const { ctx, lease, user } = fetching;
  const [first] = batch;
  const pieces = batch.flatMap(({ seq, event }) =>
    event.attachments.map((attachment, index) => ({ seq, event, attachment, index })),
  );
  const contents = nothing();
  for (const piece of pieces.slice(0, MOST_FILES)) {
    const { seq, event, attachment, index } = piece;
    try {
      if (attachment.kind === "voice") {
        const keep = async (tx: Tx, transcript: string): Promise<void> => {
          const attachments = event.attachments.with(index, { ...attachment, transcript });
          await tx.db.arrival.updateMany({ where: { seq }, data: { event: { ...event, attachments } } });
        };
        contents.transcripts.push(await wordsOf(fetching, piece, keep));
        continue;
      }
      const { fresh, ...file } = await storeFile(fetching, piece);
      if (fresh && lease.spent()) return ctx.clock.now();
      contents.files.push(file);
    } catch (error) {
      const wait = isPassing(fetching, error) ? RETRY_MS[first.failures] : undefined;
      if (wait !== undefined) {
        const data = { failures: first.failures + 1 };
        await lease.commit((tx) => tx.db.arrival.updateMany({ where: { seq: first.seq }, data }));
        return later(ctx.clock, wait);
      }
      contents.losses.push(lossOf(user.locale, attachment, error));
    }
  }
  if (pieces.length > MOST_FILES) {
    const note = `The person sent more files than these ${MOST_FILES}. Errand has asked for the others again.`;
    contents.losses.push({ told: TEXTS[user.locale].tooMany(MOST_FILES), note });
  }
  return contents;
}

/** Takes a conversation's waiting messages in order, each once its files are here. */
export const arrivalJob: Job = {
  name: "arrival",
  priority: "chat",
  async run(ctx, id, lease) {
    do {
      const lookedAt = ctx.clock.now();
      const batch = await nextBatch(ctx, id);
      const found = batch && (await ctx.db.conversation.findUnique({ where: { id }, include: { channel: true } }));
      if (!batch || !found) return null;
      const whole = new Date((batch.at(-1) ?? batch[0]).createdAt.getTime() + ALBUM_MS);
      if (batch[0].event.album && whole > lookedAt) return whole;

      const speaker = { user: await actorOf(ctx, found.userId), channel: found.channel, conversation: found };
      const contents = speaker.user.disabled ? nothing() : await gather({ ...speaker, ctx, lease }, batch);
      if (!("files" in contents)) return contents;
      // A late part may have come meanwhile. The files that are here are not fetched again.
      if (batch[0].event.album && (await nextBatch(ctx, id))?.length !== batch.length) continue;
      await lease.commit(async (tx) => {
        const conversation = await takeOut(tx, id, batch);
        if (conversation) await deliver(tx, { ...speaker, conversation }, merged(batch), contents);
      });
    } while (!lease.spent());
    return ctx.clock.now();
  },

  // So that one message which cannot be taken does not hold up those behind it.
  async giveUp(tx, id) {
    const batch = await nextBatch(tx, id);
    const conversation = batch && (await takeOut(tx, id, batch));
    if (!batch || !conversation) return;
    const { locale } = await actorOf(tx, conversation.userId);
    await tellSender(tx, conversation, merged(batch), TEXTS[locale].notTaken);
    await wake(tx, arrivalJob, id);
  },
};
