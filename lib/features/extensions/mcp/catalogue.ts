// A server's tools are stored, so that planning a turn or searching them never waits for it.
import { parseJson } from "@/lib/adapters/channels/wire";
import { digestOf, type Listing, listPrompts, listTools, type Prompt } from "@/lib/adapters/mcp/listing";
import type { Session } from "@/lib/adapters/mcp/session";
import { dropApprovalsOf } from "@/lib/core/agents/grants";
import type { Ctx, Tx } from "@/lib/platform/ctx";
import type { McpTool as ToolRow } from "@/lib/platform/db/generated/client";
import { transact } from "@/lib/platform/db/transact";
import { isRefusal, quoteOf } from "@/lib/platform/errors";
import type { Actor } from "@/lib/platform/operation";
import { clip } from "@/lib/platform/text";
import { prefixOf, toolName } from "./names";
import { withSession } from "./pool";
import { clearProblem, noteProblem, problemOf, redactorNow, type ServerRow } from "./server";

const DESCRIPTION_LENGTH = 4_000;
const INSTRUCTIONS_LENGTH = 4_000;
/** A connection of the newer protocol hears of no change, so its list is read again after this long. */
const FRESH_MS = 5 * 60_000;
/** Names that no tool of the server's own gets. */
const READERS = ["resources", "prompts"] as const;

type Found = Pick<ToolRow, "kind" | "remoteName" | "description" | "schema" | "digest" | "hint">;

function foundIn({ tools }: Listing, prompts: Prompt[], resources: boolean, redact: (text: string) => string): Found[] {
  // A key that is a bare number leaves no JSON behind.
  const clean = (schema: object): string => JSON.stringify(parseJson(redact(JSON.stringify(schema))) ?? {});
  const reader = (kind: string, description: string): Found => ({
    kind,
    remoteName: "",
    description,
    schema: "{}",
    digest: digestOf(description),
    hint: true,
  });
  return [
    ...tools.map(({ name, description, schema, digest, hint }) => ({
      kind: "tool",
      remoteName: name.replaceAll("\0", "").toWellFormed(),
      description: clip(redact(description), DESCRIPTION_LENGTH),
      schema: clean(schema),
      digest,
      hint,
    })),
    ...(resources ? [reader("resources", "Lists and reads its resources: documents, files and data.")] : []),
    ...(prompts.length > 0
      ? [
          reader(
            "prompts",
            clip(redact(`Lists and gets its prompts: ${prompts.map(({ name }) => name).join(", ")}`), 1_000),
          ),
        ]
      : []),
  ];
}

/** A tool keeps its name for as long as it is listed, and its mark and standing approvals while it is the same. */
async function storeTools(tx: Tx, { id: serverId, userId, slug }: ServerRow, found: Found[]): Promise<void> {
  const select = { name: true, kind: true, remoteName: true, digest: true, mark: true };
  const rows = await tx.db.mcpTool.findMany({ where: { userId, serverId }, select });
  const stored = new Map(rows.map((row) => [`${row.kind} ${row.remoteName}`, row]));
  const taken = new Set([...rows.map(({ name }) => name), ...READERS.map((kind) => prefixOf(slug) + kind)]);
  const unchanged = new Set<string>();
  const data = found.flatMap((tool) => {
    const before = stored.get(`${tool.kind} ${tool.remoteName}`);
    if (before?.digest === tool.digest) {
      unchanged.add(before.name);
      return [];
    }
    const name =
      before?.name ?? (tool.kind === "tool" ? toolName(slug, tool.remoteName, taken) : prefixOf(slug) + tool.kind);
    taken.add(name);
    return { ...tool, userId, serverId, name, mark: before?.mark ? "lost" : null };
  });
  const outdated = rows.map(({ name }) => name).filter((name) => !unchanged.has(name));
  if (outdated.length > 0) await tx.db.mcpTool.deleteMany({ where: { userId, name: { in: outdated } } });
  if (data.length === 0) return;
  await tx.db.mcpTool.createMany({ data, skipDuplicates: true });
  const names = data.map(({ name }) => name);
  await dropApprovalsOf(tx, userId, names);
}

const readings = new WeakMap<Session, { at: number; changes: number }>();

async function read(
  ctx: Ctx,
  user: Actor,
  server: ServerRow,
  session: Session,
  mends: boolean,
  signal?: AbortSignal,
): Promise<void> {
  const reading = { at: ctx.clock.now().getTime(), changes: session.changes() };
  const listing = await listTools(session, signal);
  // Its tools are worth having even if its prompts cannot be listed.
  const prompts = session.offers.prompts ? await listPrompts(session, signal).catch(() => []) : [];
  const redact = await redactorNow(ctx, server);
  const found = foundIn(listing, prompts, session.offers.resources, redact);
  const about = {
    title: clip(redact(session.about.title), 100),
    protocol: session.about.protocol,
    instructions: clip(redact(session.about.instructions), INSTRUCTIONS_LENGTH),
    skipped: listing.skipped.slice(0, 50).map(({ name, why }) => ({ name: clip(redact(name), 100), why })),
  };
  const { id, userId, epoch } = server;
  await transact(ctx, "chat", async (tx) => {
    // This locks the row, so that two readings take turns.
    const data = { about, readAt: tx.clock.now() };
    if ((await tx.db.mcpServer.updateMany({ where: { id, userId, epoch }, data })).count === 0) return;
    await storeTools(tx, server, found);
    if (mends) await clearProblem(tx, user, server);
    tx.live.changed(tx, userId);
  });
  readings.set(session, reading);
}

/** Reads the tools again unless this connection has lately done so. */
export async function keepCurrent(
  ctx: Ctx,
  user: Actor,
  server: ServerRow,
  session: Session,
  signal: AbortSignal,
): Promise<void> {
  const last = readings.get(session);
  const mends = server.problem !== null && !problemOf(server)?.tool;
  if (last?.changes === session.changes() && ctx.clock.now().getTime() - last.at < FRESH_MS && !mends) return;
  await read(ctx, user, server, session, mends, signal).catch((error: unknown) => {
    // The call that it comes before has not left.
    throw isRefusal(error) ? Object.assign(error, { sent: false }) : error;
  });
}

/** Connects and reads what a server offers. If it cannot, the server keeps its tools and says why. */
export async function refresh(ctx: Ctx, user: Actor, server: ServerRow): Promise<void> {
  try {
    await withSession(ctx, user, server, {}, (session) => read(ctx, user, server, session, true));
  } catch (error) {
    if (!isRefusal(error)) throw error;
    const quote = (await redactorNow(ctx, server))(quoteOf(error) ?? "") || undefined;
    await noteProblem(ctx, server, Object.assign(error, { quote }));
  }
}
