// Connections are residents: kept a while for the state that servers hold in them, and opened again when gone.
import type { Endpoint } from "@/lib/adapters/mcp/endpoint";
import { brokeOff } from "@/lib/adapters/mcp/fault";
import type { Session } from "@/lib/adapters/mcp/session";
import { hostEnvironment } from "@/lib/adapters/sandbox/host";
import { followFor } from "@/lib/core/accounts/network";
import type { Config } from "@/lib/platform/config";
import type { Ctx, Scope } from "@/lib/platform/ctx";
import { Refusal } from "@/lib/platform/errors";
import { unlessAborted } from "@/lib/platform/http/redirects";
import type { Actor } from "@/lib/platform/operation";
import type { Resident } from "@/lib/platform/residents";
import type { Connection } from "./connection";
import { aboutOf, requireConnection, type ServerRow } from "./server";
import { accessToken } from "./tokens";

const IDLE_MS = 10 * 60_000;
const MOST_IDLE = 24;
/** The first version without a handshake. */
const STATELESS = "2026-07-28";

type Link = {
  serverId: string;
  opening: Promise<Session>;
  abandon: AbortController;
  users: number;
  keep: boolean;
  cancelIdle?(): void;
};
type Pool = Resident & { links: Map<string, Link>; closing: Set<Promise<void>> };

function end(pool: Pool, key: string, link: Link): Promise<void> {
  if (pool.links.get(key) === link) pool.links.delete(key);
  link.cancelIdle?.();
  link.abandon.abort();
  const closing = link.opening.then((session) => session.close()).catch(() => {});
  pool.closing.add(closing);
  return closing.finally(() => pool.closing.delete(closing));
}

function poolOf({ residents }: Scope): Pool {
  return residents.of("mcp", () => {
    const pool: Pool = {
      links: new Map(),
      closing: new Set(),
      async close() {
        for (const [key, link] of pool.links) void end(pool, key, link);
        await Promise.all(pool.closing);
      },
    };
    return pool;
  });
}

/** Ends this process's connections to a server. Another's go when they have been idle. */
export function disconnect(scope: Scope, serverId: string): void {
  const pool = poolOf(scope);
  for (const [key, link] of pool.links) if (link.serverId === serverId) void end(pool, key, link);
}

/** Why this user cannot have a server that is a program here. */
export function whyNoProgram({ longLived }: Config, user: Pick<Actor, "owner">): Refusal | null {
  if (!user.owner)
    return new Refusal(
      "forbidden",
      "Only the owner can run an MCP server on this machine.",
      "只有所有者可以在这台机器上运行 MCP 服务器。",
    );
  if (longLived) return null;
  return new Refusal(
    "conflict",
    "This host keeps no process between requests, so it cannot run an MCP server. Use one with an address.",
    "这个托管平台不会在请求之间保留进程，因此无法运行 MCP 服务器。请使用有网址的服务器。",
  );
}

function endpointOf(ctx: Ctx, user: Actor, server: ServerRow, connection: Connection): Endpoint {
  if ("url" in connection) {
    const { url, headers, token } = connection;
    const fetch = followFor(ctx, user, url);
    return { url, headers, fetch, token: async (refused) => token ?? accessToken(ctx, server, fetch, refused) };
  }
  const refusal = whyNoProgram(ctx.config, user);
  if (refusal) throw refusal;
  return { ...connection, env: { ...hostEnvironment(ctx.config, process.env), ...connection.env } };
}

type Use = { threadId?: string; signal?: AbortSignal };

/**
 * Works with a connection. A program is shared, and over HTTP each thread has its own, so that conversations do not see
 * each other's state. Without a thread it is a look at the server, which leaves nothing open.
 */
export async function withSession<T>(
  ctx: Ctx,
  user: Actor,
  server: ServerRow,
  { threadId, signal }: Use,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  const connection = requireConnection(ctx, server);
  const endpoint = endpointOf(ctx, user, server, connection);
  const { connect } = await import("@/lib/adapters/mcp/session");
  const pool = poolOf(ctx);
  const key = [server.id, server.epoch, "url" in connection ? threadId : ""].join(" ");
  const older = threadId !== undefined && (aboutOf(server)?.protocol ?? STATELESS) < STATELESS;
  const abandon = new AbortController();
  const known = pool.links.get(key);
  const link = known ?? {
    serverId: server.id,
    opening: connect(ctx.clock, endpoint, older, abandon.signal),
    abandon,
    users: 0,
    keep: false,
  };
  pool.links.set(key, link);
  link.users++;
  link.keep ||= threadId !== undefined && ctx.config.longLived;
  link.cancelIdle?.();

  let session: Session | undefined;
  try {
    session = await unlessAborted(link.opening, signal).catch((error: unknown) => {
      throw signal?.aborted ? Object.assign(brokeOff(), { sent: false }) : error;
    });
    if (session.alive() || !known) return await work(session);
  } finally {
    const sound = session?.alive() ?? false;
    if (session && !sound && pool.links.get(key) === link) pool.links.delete(key);
    if (--link.users === 0) {
      if (sound && link.keep) link.cancelIdle = ctx.clock.after(IDLE_MS, () => void end(pool, key, link));
      else await end(pool, key, link);
    }
    const idle = [...pool.links].filter(([, each]) => each.users === 0);
    for (const [oldest, each] of idle.slice(0, -MOST_IDLE)) void end(pool, oldest, each);
  }
  return withSession(ctx, user, server, { threadId, signal }, work);
}
