import { z } from "zod";
import { digestOf } from "@/lib/adapters/mcp/listing";
import { lockUser } from "@/lib/core/accounts/users";
import { withdraw } from "@/lib/core/needs/needs";
import type { Ctx, Tx } from "@/lib/platform/ctx";
import { Prisma } from "@/lib/platform/db/generated/client";
import { transact } from "@/lib/platform/db/transact";
import { Refusal } from "@/lib/platform/errors";
import { isAllowed } from "@/lib/platform/http/address";
import { newId } from "@/lib/platform/ids";
import { type Actor, ById, type Command, command, type Procedure, procedure } from "@/lib/platform/operation";
import { clip, oneLine } from "@/lib/platform/text";
import { refresh } from "./catalogue";
import { Connection, connectionOf, Given, pasted, samePlace } from "./connection";
import { nameFor, slugFor } from "./names";
import { disconnect, whyNoProgram } from "./pool";
import { requireServer, sealed, subjectOf, unsealed } from "./server";
import { TEXTS } from "./texts";
import { detailsOf, type McpServerDetails } from "./views";

const MOST_SERVERS = 20;
const NAME_LENGTH = 40;

/** It is part of every system prompt. */
const nameOf = (text: string): string => clip(oneLine(text.replace(/[<>\p{C}]/gu, " ")), NAME_LENGTH);
const Name = z.string().max(NAME_LENGTH).transform(nameOf);
const Id = z.string().min(1).max(100);

/** What is typed beside a pasted configuration goes before what is in it. */
function withPasted(given: Given & { name?: string }): Given & { name?: string } {
  if (!given.config?.trim()) return given;
  const { name, ...rest } = pasted(given.config);
  const typed = Object.entries(given).filter(
    ([, value]) => value && (typeof value !== "object" || Object.keys(value).length > 0),
  );
  return { ...rest, name: name && nameOf(name), ...Object.fromEntries(typed) };
}

function requireAllowed({ config }: Tx, user: Actor, connection: Connection): void {
  const refusal = "command" in connection && whyNoProgram(config, user);
  if (refusal) throw refusal;
  const url = "url" in connection && new URL(connection.url);
  if (url && url.protocol !== "https:" && !user.owner && !isAllowed(url, config.allowHosts))
    throw new Refusal("invalid_input", "url: it must be https.", "地址必须是 https。");
}

async function refreshed(ctx: Ctx, user: Actor, id: string): Promise<McpServerDetails> {
  const server = await requireServer(ctx, user.id, id);
  if (server.enabled) await refresh(ctx, user, server);
  return detailsOf(ctx, user, id);
}

async function retire(tx: Tx, user: Actor, id: string): Promise<void> {
  await withdraw(tx, user.id, { subject: subjectOf({ id }) }, TEXTS[user.locale].removed);
  tx.afterCommit(() => disconnect(tx, id));
}

/** One that cannot be reached is kept all the same, and says why. */
export const addMcpServer: Procedure<Given & { name?: string }, McpServerDetails> = procedure(
  z.strictObject({ ...Given.shape, name: Name.optional() }),
  async (ctx, user, input, key) => {
    const given = withPasted(input);
    const connection = connectionOf(given);
    const name = given.name || nameFor(connection);
    const userId = user.id;
    const id = key === undefined ? newId() : digestOf([userId, key]);
    await transact(ctx, "inbound", async (tx) => {
      requireAllowed(tx, user, connection);
      await lockUser(tx, userId);
      const others = await tx.db.mcpServer.findMany({ where: { userId }, select: { id: true, slug: true } });
      if (others.some((other) => other.id === id)) return;
      if (others.length >= MOST_SERVERS)
        throw new Refusal(
          "conflict",
          `The limit is ${MOST_SERVERS} MCP servers.`,
          `最多只能添加 ${MOST_SERVERS} 个 MCP 服务器。`,
        );
      const slug = slugFor(
        name,
        connection,
        others.map((other) => other.slug),
      );
      await tx.db.mcpServer.create({
        data: { id, userId, name, slug, cipher: sealed(tx, connection), createdAt: tx.clock.now() },
      });
      tx.live.changed(tx, userId);
    });
    return refreshed(ctx, user, id);
  },
);

/** At another address it is another server: it has none of the old one's keys, sign-in, tools or marks. */
export const updateMcpServer: Procedure<ById & Given & { name?: string; enabled?: boolean }, McpServerDetails> =
  procedure(
    z.strictObject({ ...Given.shape, id: Id, name: Name.optional(), enabled: z.boolean().optional() }),
    async (ctx, user, { id, name, enabled, ...input }) => {
      const given = withPasted(input);
      const anew = await transact(ctx, "inbound", async (tx) => {
        await lockUser(tx, user.id);
        const server = await requireServer(tx, user.id, id);
        const before = unsealed(tx, Connection, server.cipher);
        const connection = Object.keys(input).length > 0 ? connectionOf(given, before) : before;
        const changed = connection !== undefined && digestOf(connection) !== digestOf(before ?? null);
        const where = { id, userId: user.id };
        await tx.db.mcpServer.updateMany({ where, data: { name: name || server.name, enabled } });
        tx.live.changed(tx, user.id);
        if (enabled === false) await retire(tx, user, id);
        if (!changed) return enabled === true && !server.enabled;

        requireAllowed(tx, user, connection);
        const moved = !before || !samePlace(before, connection);
        const client = (each?: Connection): string =>
          each && "url" in each ? `${each.clientId} ${each.clientSecret}` : "";
        const signedOut = moved || client(before) !== client(connection) || ("url" in connection && connection.token);
        const data = {
          cipher: sealed(tx, connection),
          epoch: { increment: 1 },
          ...(signedOut && { grantCipher: null, tripCipher: null, renewingUntil: null }),
          ...(moved && { about: Prisma.DbNull, challenge: Prisma.DbNull, problem: Prisma.DbNull, readAt: null }),
        };
        await tx.db.mcpServer.updateMany({ where, data });
        if (moved) await tx.db.mcpTool.deleteMany({ where: { userId: user.id, serverId: id } });
        tx.afterCommit(() => disconnect(tx, id));
        return true;
      });
      return anew ? refreshed(ctx, user, id) : detailsOf(ctx, user, id);
    },
  );

export const refreshMcpServer: Procedure<ById, McpServerDetails> = procedure(ById, (ctx, user, { id }) =>
  refreshed(ctx, user, id),
);

export const deleteMcpServer: Command<ById, ById> = command(ById, async (tx, user, { id }) => {
  await requireServer(tx, user.id, id);
  await tx.db.mcpServer.deleteMany({ where: { id, userId: user.id } });
  await retire(tx, user, id);
  return { id };
});

type Marking = ById & { tools: { name: string; readOnly: boolean; digest?: string }[] };

/** With `digest`, a mark is for the tool as the person saw it, and is refused if it has changed since. */
export const markMcpTools: Command<Marking, McpServerDetails> = command(
  z.strictObject({
    id: Id,
    tools: z
      .array(z.strictObject({ name: z.string().max(256), readOnly: z.boolean(), digest: Id.optional() }))
      .min(1)
      .max(1_000),
  }),
  async (tx, user, { id, tools }) => {
    const { slug } = await requireServer(tx, user.id, id);
    // Takes turns with a reading of the server's tools.
    await tx.db.mcpServer.updateMany({ where: { id, userId: user.id }, data: { slug } });
    const where = { userId: user.id, serverId: id, kind: "tool" };
    const rows = await tx.db.mcpTool.findMany({ where, select: { name: true, remoteName: true, digest: true } });
    const marks = tools.map(({ name, readOnly, digest }) => {
      const row = rows.find((each) => each.name === name) ?? rows.find((each) => each.remoteName === name);
      if (!row)
        throw new Refusal(
          "not_found",
          `tools: this server has no tool ${name}.`,
          `这个服务器没有名为 ${name} 的工具。`,
        );
      if (readOnly && digest !== undefined && digest !== row.digest)
        throw new Refusal(
          "conflict",
          `tools: ${name} has just changed. Read it again first.`,
          `${name} 刚刚有了变化，请重新看一遍再标记。`,
        );
      return { name: row.name, readOnly };
    });
    for (const readOnly of [true, false]) {
      const name = { in: marks.filter((each) => each.readOnly === readOnly).map((each) => each.name) };
      await tx.db.mcpTool.updateMany({ where: { ...where, name }, data: { mark: readOnly ? "read" : null } });
    }
    return detailsOf(tx, user, id);
  },
);
