import { dirname } from "node:path/posix";
import { lockUser, toActor } from "@/lib/core/accounts/users";
import { lend } from "@/lib/core/agents/providers";
import { stopRun } from "@/lib/core/runs/lifecycle";
import { LIMITS_JOB } from "@/lib/core/runs/limits";
import { threadOfRun } from "@/lib/core/runs/threads";
import { closePagesOf } from "@/lib/features/browser/login/pages";
import { findSession } from "@/lib/features/browser/sessions";
import { disconnectChannel } from "@/lib/features/channels/connect";
import { skillsFolderOf } from "@/lib/features/extensions/skills/store";
import { dropNotesOf } from "@/lib/features/workspace/edit-notes";
import { partsFolderOf } from "@/lib/features/workspace/parts";
import { later } from "@/lib/platform/clock";
import type { Ctx, Tx } from "@/lib/platform/ctx";
import { workspaceOf } from "@/lib/platform/files/paths";
import type { Job, Lease } from "@/lib/platform/jobs/job";
import { wake } from "@/lib/platform/jobs/wake";
import type { Actor } from "@/lib/platform/operation";
import { ownedTables, type Table } from "./tables";

// The one place that deletes from other folders' tables. Each step finds what is left to do, so any may be cut.

const BATCH = 2_000;
/** These grow without bound, so they go in batches. The rest goes with the user's row. */
const LARGE = ["Entry", "Step", "Message", "Firing", "Item", "CalendarEntry", "SourceEvent"];
/** By then a command, a request or a write that was under way has ended, and what it left can be swept. */
const STRAGGLERS_MS = 3 * 60_000;

/** Commands and interpreters watch their rows, and end by themselves in whichever process they live. */
async function stopWork(ctx: Ctx, user: Actor, lease: Lease): Promise<void> {
  const { db } = ctx;
  const where = { userId: user.id };
  for (const run of await db.run.findMany({ where: { ...where, endedAt: null } })) {
    await lease.commit((tx) => stopRun(tx, user, threadOfRun(run)));
  }
  for (const { id } of await db.channel.findMany({ where: { ...where, mode: { not: null } } })) {
    await disconnectChannel.run(ctx, user, { id });
  }
  for (const { threadId } of await db.conversation.findMany({ where })) {
    if (threadId) await (await findSession(ctx, { threadId }))?.close();
  }
  await closePagesOf(ctx, user.id);
}

/** What other people's channels know of the user. */
async function leaveChannels({ db }: Tx, userId: string): Promise<void> {
  await db.$executeRaw`
    UPDATE "Channel" c SET "stranger" = '{}' FROM "Sender" s
    WHERE s."userId" = ${userId} AND s."channelId" = c."id" AND c."stranger"->>'id' = s."serviceId"`;
  await db.$executeRaw`
    DELETE FROM "ChatWindow" WHERE ("channelId", "address") IN (
      SELECT "channelId", "address" FROM "Conversation" WHERE "userId" = ${userId}
      EXCEPT SELECT "channelId", "address" FROM "Conversation" WHERE "userId" <> ${userId})`;
}

/** Others' conversations, with their tasks and rules, would go with a channel. So one of them gets its emptied row. */
async function handOverChannels({ db }: Tx, userId: string): Promise<void> {
  await db.$executeRaw`DELETE FROM "Receipt" WHERE "scope" IN (SELECT 'channel:' || "id" FROM "Channel" WHERE "userId" = ${userId})`;
  await db.$executeRaw`
    UPDATE "Channel" c SET "userId" = heir."userId", "agentId" = NULL, "account" = NULL, "secret" = NULL, "self" = NULL,
      "mode" = NULL, "webhookUrl" = NULL, "cursor" = NULL, "error" = NULL, "errorAt" = NULL, "stranger" = NULL
    FROM (SELECT "channelId", min("userId") AS "userId" FROM "Conversation" WHERE "userId" <> ${userId} GROUP BY 1) heir
    WHERE c."id" = heir."channelId" AND c."userId" = ${userId}`;
}

async function deleteRows(tx: Tx, userId: string, tables: Table[]): Promise<void> {
  const { db } = tx;
  // A job's subject is a row's id. Not an agent's, which people choose, and which could be made to equal another's.
  const ids = tables
    .filter(({ key }) => key.join() === "id")
    .map(({ name, own }) => `SELECT "id"::text FROM "${name}" WHERE ${own}`);
  await db.$executeRawUnsafe(
    `DELETE FROM "Job" WHERE "kind" <> $2 AND "subject" IN (${ids.join(" UNION ALL ")})`,
    userId,
    eraseJob.name,
  );
  await lockUser(tx, userId);
  for (const provider of await db.provider.findMany({ where: { userId } })) await lend(tx, provider, null);
  await leaveChannels(tx, userId);
  await handOverChannels(tx, userId);
  await db.user.deleteMany({ where: { id: userId } });
  // The owner's list of people has changed, and a need about this user's share is over.
  for (const { id } of await db.user.findMany({ where: { owner: true } })) {
    await wake(tx, LIMITS_JOB, id);
    tx.live.changed(tx, id);
  }
}

/** False if the piece ran out of time first. */
async function eraseRows(ctx: Ctx, userId: string, lease: Lease): Promise<boolean> {
  const tables = await ownedTables(ctx);
  for (const { name, own } of tables.filter((table) => LARGE.includes(table.name))) {
    const some = `DELETE FROM "${name}" WHERE ctid = ANY(ARRAY(SELECT ctid FROM "${name}" WHERE ${own} LIMIT ${BATCH}))`;
    while ((await lease.commit((tx) => tx.db.$executeRawUnsafe(some, userId))) === BATCH)
      if (lease.spent()) return false;
  }
  await lease.commit((tx) => deleteRows(tx, userId, tables));
  return true;
}

/** What no foreign key ties to the user. */
async function sweep(ctx: Ctx, userId: string, lease: Lease): Promise<void> {
  await lease.commit(async ({ db }) => {
    await db.job.deleteMany({ where: { subject: userId, kind: { not: eraseJob.name } } });
    await db.receipt.deleteMany({ where: { scope: `user:${userId}` } });
    await db.pulse.deleteMany({ where: { userId } });
  });
  await ctx.files.remove(dirname(workspaceOf(userId, "any")));
  await ctx.files.remove(partsFolderOf(userId));
  await ctx.files.remove(skillsFolderOf(userId));
  await dropNotesOf(ctx, userId);
}

/** Erases a user who has departed. It never gives up. */
export const eraseJob: Job = {
  name: "erase-user",
  priority: "background",
  async run(ctx, userId, lease) {
    const user = await ctx.db.user.findUnique({ where: { id: userId } });
    if (user) {
      await stopWork(ctx, toActor(user), lease);
      if (!(await eraseRows(ctx, userId, lease))) return ctx.clock.now();
    }
    await sweep(ctx, userId, lease);
    // The piece that was cut may be the one that deleted the user.
    return user || lease.cuts > 0 ? later(ctx.clock, STRAGGLERS_MS) : null;
  },
};
