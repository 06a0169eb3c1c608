import { fault, isFault } from "@/lib/adapters/mcp/fault";
import { Grant, type Tokens } from "@/lib/adapters/mcp/grant";
import { later, pause } from "@/lib/platform/clock";
import type { Ctx } from "@/lib/platform/ctx";
import { transact } from "@/lib/platform/db/transact";
import type { Fetch } from "@/lib/platform/http/port";
import { type ServerRow, sealed, unsealed } from "./server";

/** Longer than a request to the issuer may take. */
const CLAIM_MS = 30_000;
const LOOK_MS = 200;

/** Null if another process has the claim, or has renewed the tokens already. */
async function renewed(
  ctx: Ctx,
  server: ServerRow,
  grant: Grant,
  refresh: string,
  fetch: Fetch,
): Promise<Tokens | null> {
  const where = { id: server.id, userId: server.userId, grantCipher: server.grantCipher };
  const free = [{ renewingUntil: null }, { renewingUntil: { lte: ctx.clock.now() } }];
  const claim = await ctx.db.mcpServer.updateMany({
    where: { ...where, OR: free },
    data: { renewingUntil: later(ctx.clock, CLAIM_MS) },
  });
  if (claim.count === 0) return null;
  const keep = (tokens: Tokens | undefined): Promise<unknown> =>
    transact(ctx, "inbound", (tx) =>
      tx.db.mcpServer.updateMany({
        where,
        data: { grantCipher: sealed(tx, { ...grant, tokens }), renewingUntil: null },
      }),
    );
  // No stop aborts this: the issuer may have spent the old refresh token by then.
  const { renew } = await import("@/lib/adapters/mcp/oauth");
  const tokens = await renew({ clock: ctx.clock, fetch }, grant, refresh).catch(async (error: unknown) => {
    await keep(isFault(error) && error.kind === "unauthorized" ? undefined : grant.tokens);
    throw error;
  });
  await keep(tokens);
  return tokens;
}

/**
 * The access token of a server's sign-in, renewed if it is due or was `refused`. An issuer takes a refresh token that is
 * used twice for stolen, so one caller renews under a claim on the row, and the others wait for what it stores.
 */
export async function accessToken(
  ctx: Ctx,
  { id, userId, epoch }: ServerRow,
  fetch: Fetch,
  refused?: string,
): Promise<string | undefined> {
  for (let waited = 0; waited <= 2 * CLAIM_MS; waited += LOOK_MS) {
    const server = await ctx.db.mcpServer.findFirst({ where: { id, userId, epoch } });
    const grant = server && unsealed(ctx, Grant, server.grantCipher);
    if (!server || !grant?.tokens) return undefined;
    const { access, refresh, renewAt = Number.POSITIVE_INFINITY } = grant.tokens;
    if (!refresh || (access !== refused && renewAt > ctx.clock.now().getTime())) return access;
    const tokens = await renewed(ctx, server, grant, refresh, fetch);
    if (tokens) return tokens.access;
    await pause(ctx.clock, LOOK_MS, new AbortController().signal);
  }
  throw fault(
    { kind: "unreachable", sent: false },
    "The sign-in is being renewed. Try again.",
    "正在续期登录，请稍后再试。",
  );
}
