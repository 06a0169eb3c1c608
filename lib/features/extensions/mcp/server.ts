import { z } from "zod";
import type { Fault } from "@/lib/adapters/mcp/fault";
import { Grant } from "@/lib/adapters/mcp/grant";
import { Skipped } from "@/lib/adapters/mcp/listing";
import { withdraw } from "@/lib/core/needs/needs";
import { withoutSecrets } from "@/lib/features/web/secrets";
import type { Ctx, Scope, Tx } from "@/lib/platform/ctx";
import { Prisma, type McpServer as ServerRow } from "@/lib/platform/db/generated/client";
import { transact } from "@/lib/platform/db/transact";
import { Refusal } from "@/lib/platform/errors";
import type { Actor } from "@/lib/platform/operation";
import { storable } from "@/lib/platform/text";
import { Connection, keysIn } from "./connection";
import { TEXTS } from "./texts";

export type { ServerRow };

const Problem = z.object({
  /** A sign-in or another token would mend it. */
  unauthorized: z.boolean(),
  /** The tool that was turned down, where the server lets Errand in for the rest. */
  tool: z.string().optional(),
  words: z.object({ en: z.string(), "zh-CN": z.string() }),
  quote: z.string().optional(),
});

const About = z.object({
  title: z.string(),
  protocol: z.string(),
  instructions: z.string(),
  skipped: z.array(Skipped),
});

export const aboutOf = (server: ServerRow): z.infer<typeof About> | undefined => About.safeParse(server.about).data;
export const problemOf = (server: ServerRow): z.infer<typeof Problem> | undefined =>
  Problem.safeParse(server.problem).data;
export const subjectOf = ({ id }: { id: string }): string => `mcp:${id}`;
export const pathOf = ({ id }: { id: string }): string => `/settings/mcp/${id}`;

export async function requireServer(scope: Scope, userId: string, id: string): Promise<ServerRow> {
  const server = await scope.db.mcpServer.findFirst({ where: { id, userId } });
  if (!server) throw new Refusal("not_found", "There is no such MCP server.", "没有找到这个 MCP 服务器。");
  return server;
}

/** Undefined where there is none, or it was sealed under a secret that is lost. */
export function unsealed<T>(scope: Scope, schema: z.ZodType<T>, cipher: string | null): T | undefined {
  try {
    return cipher === null ? undefined : schema.parse(JSON.parse(scope.secrets.open(cipher)));
  } catch {
    return undefined;
  }
}

export const sealed = (scope: Scope, value: object): string => scope.secrets.seal(JSON.stringify(value));

export function requireConnection(scope: Scope, server: ServerRow): Connection {
  const connection = unsealed(scope, Connection, server.cipher);
  if (connection) return connection;
  throw new Refusal(
    "conflict",
    "This MCP server's stored address and keys cannot be read. Enter them again in Settings.",
    "无法读取这个 MCP 服务器已保存的地址和密钥，请在设置中重新填写。",
  );
}

/** Takes the keys of these states of a server out of what it says. */
export function redactorOf(scope: Scope, ...rows: ServerRow[]): (text: string) => string {
  const keys = rows.flatMap(({ cipher, grantCipher }) => {
    const connection = unsealed(scope, Connection, cipher);
    const grant = unsealed(scope, Grant, grantCipher);
    return [
      ...(connection ? keysIn(connection) : []),
      grant?.tokens?.access,
      grant?.tokens?.refresh,
      grant?.client.client_secret,
    ];
  });
  const named = new Map(
    [...new Set(keys)].flatMap((key, index) => (key && key.length >= 6 ? [[`MCP_${index + 1}`, key]] : [])),
  );
  return (text) => storable(withoutSecrets(text, named));
}

/** The same, for tokens that may have been renewed since `server` was read. */
export async function redactorNow(scope: Scope, server: ServerRow): Promise<(text: string) => string> {
  const now =
    server.grantCipher && (await scope.db.mcpServer.findFirst({ where: { id: server.id, userId: server.userId } }));
  return redactorOf(scope, server, ...(now ? [now] : []));
}

export async function clearProblem(tx: Tx, user: Actor, { id, epoch }: ServerRow): Promise<void> {
  await tx.db.mcpServer.updateMany({ where: { id, userId: user.id, epoch }, data: { problem: Prisma.DbNull } });
  await withdraw(tx, user.id, { subject: subjectOf({ id }) }, TEXTS[user.locale].worksAgain);
}

/** Keeps why a server could not be used, for its page. */
export async function noteProblem(
  ctx: Ctx,
  { id, userId, epoch }: ServerRow,
  fault: Refusal & Partial<Fault>,
  tool?: string,
): Promise<void> {
  const { kind, words, quote, challenge } = fault;
  await transact(ctx, "chat", async (tx) => {
    const data = { problem: { unauthorized: kind === "unauthorized", tool, words, quote }, challenge };
    await tx.db.mcpServer.updateMany({ where: { id, userId, epoch }, data });
    tx.live.changed(tx, userId);
  });
}
