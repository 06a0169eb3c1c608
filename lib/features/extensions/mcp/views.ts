import { Grant } from "@/lib/adapters/mcp/grant";
import type { Skipped } from "@/lib/adapters/mcp/listing";
import type { Scope } from "@/lib/platform/ctx";
import { type Actor, ById, Paging, type Procedure, procedure } from "@/lib/platform/operation";
import { Connection, whereOf } from "./connection";
import { prefixOf } from "./names";
import { aboutOf, problemOf, requireServer, type ServerRow, unsealed } from "./server";

/** No key is ever part of it. */
export type McpServer = {
  id: string;
  name: string;
  /** Starts the names of its tools. */
  prefix: string;
  transport: "http" | "stdio";
  /** Its address or command line, with … for what may be a key. */
  where: string;
  enabled: boolean;
  state: "ready" | "unauthorized" | "failing" | "off";
  /** Why it could not be used when last tried, and what it said itself. */
  problem: { text: string; quote: string | null } | null;
  auth: "none" | "token" | "oauth";
  headerNames: string[];
  envNames: string[];
  clientId: string | null;
  title: string | null;
  protocol: string | null;
  toolCount: number;
  /** Tools that have changed since they were marked read-only. */
  changedCount: number;
  readAt: Date | null;
  createdAt: Date;
};

export type McpTool = {
  name: string;
  remoteName: string;
  description: string;
  readOnly: boolean;
  /** Its server says that it only reads, which binds nothing. */
  readOnlyHint: boolean;
  /** It was marked read-only, and lost the mark by changing. */
  changed: boolean;
  digest: string;
};

export type McpServerDetails = McpServer & {
  tools: McpTool[];
  resources: boolean;
  prompts: boolean;
  skipped: Skipped[];
};

function viewOf(scope: Scope, user: Actor, row: ServerRow, tools: { kind: string; mark: string | null }[]): McpServer {
  const { id, name, enabled, readAt, createdAt } = row;
  const connection = unsealed(scope, Connection, row.cipher);
  const remote = connection && "url" in connection ? connection : undefined;
  const local = connection && "command" in connection ? connection : undefined;
  const problem = problemOf(row);
  const working = problem?.unauthorized ? "unauthorized" : problem || !connection || !readAt ? "failing" : "ready";
  const about = aboutOf(row);
  return {
    id,
    name,
    prefix: prefixOf(row.slug),
    transport: local ? "stdio" : "http",
    where: connection ? whereOf(connection) : "",
    enabled,
    state: enabled ? working : "off",
    problem: problem ? { text: problem.words[user.locale], quote: problem.quote ?? null } : null,
    auth: remote?.token ? "token" : unsealed(scope, Grant, row.grantCipher)?.tokens ? "oauth" : "none",
    headerNames: Object.keys(remote?.headers ?? {}),
    envNames: Object.keys(local?.env ?? {}),
    clientId: remote?.clientId ?? null,
    title: about?.title || null,
    protocol: about?.protocol ?? null,
    toolCount: tools.filter(({ kind }) => kind === "tool").length,
    changedCount: tools.filter(({ mark }) => mark === "lost").length,
    readAt,
    createdAt,
  };
}

export async function detailsOf(scope: Scope, user: Actor, id: string): Promise<McpServerDetails> {
  const server = await requireServer(scope, user.id, id);
  const rows = await scope.db.mcpTool.findMany({
    where: { userId: user.id, serverId: id },
    omit: { schema: true },
    orderBy: { name: "asc" },
  });
  const has = (kind: string): boolean => rows.some((row) => row.kind === kind);
  const tools = rows
    .filter(({ kind }) => kind === "tool")
    .map(({ name, remoteName, description, mark, hint, digest }) => {
      return {
        name,
        remoteName,
        description,
        readOnly: mark === "read",
        readOnlyHint: hint,
        changed: mark === "lost",
        digest,
      };
    });
  const skipped = aboutOf(server)?.skipped ?? [];
  return { ...viewOf(scope, user, server, rows), tools, resources: has("resources"), prompts: has("prompts"), skipped };
}

export const getMcpServer: Procedure<ById, McpServerDetails> = procedure(ById, (ctx, user, { id }) =>
  detailsOf(ctx, user, id),
);

export const listMcpServers: Procedure<Paging, McpServer[]> = procedure(
  Paging,
  async (ctx, user, { limit, offset }) => {
    const rows = await ctx.db.mcpServer.findMany({
      where: { userId: user.id },
      include: { tools: { select: { kind: true, mark: true } } },
      orderBy: [{ createdAt: "desc" }, { slug: "asc" }],
      take: limit,
      skip: offset,
    });
    return rows.map((row) => viewOf(ctx, user, row, row.tools));
  },
);
