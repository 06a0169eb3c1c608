import { randomBytes } from "node:crypto";
import { z } from "zod";
import { same } from "@/lib/adapters/channels/wire";
import { clientMetadata, Grant } from "@/lib/adapters/mcp/grant";
import { followFor } from "@/lib/core/accounts/network";
import { later } from "@/lib/platform/clock";
import { type Config, siteOf } from "@/lib/platform/config";
import type { Ctx } from "@/lib/platform/ctx";
import { transact } from "@/lib/platform/db/transact";
import { isRefusal, Refusal } from "@/lib/platform/errors";
import { type Actor, ById, type Procedure, procedure } from "@/lib/platform/operation";
import { storable } from "@/lib/platform/text";
import { refresh } from "./catalogue";
import { disconnect } from "./pool";
import { noteProblem, pathOf, requireConnection, requireServer, type ServerRow, sealed, unsealed } from "./server";
import { detailsOf, type McpServerDetails } from "./views";

const CALLBACK = "/api/auth/callback/mcp";
const DOCUMENT = "/api/auth/mcp-client";
const TRIP_MS = 15 * 60_000;

const Challenge = z.object({ metadataUrl: z.string().optional(), scope: z.string().optional() }).catch({});
const Trip = z.object({ state: z.string(), verifier: z.string(), grant: Grant, expiresAt: z.coerce.date() });

/** What an issuer that registers no clients reads instead. It needs a public https address. */
export function clientDocument({
  publicUrl,
}: Config): (ReturnType<typeof clientMetadata> & { client_id: string }) | null {
  return publicUrl?.startsWith("https:")
    ? { client_id: publicUrl + DOCUMENT, ...clientMetadata(publicUrl + CALLBACK) }
    : null;
}

/** Gives the issuer's page. `origin` is where the browser has Errand open, if not at its usual address. */
export const startMcpSignIn: Procedure<ById & { origin?: string }, { url: string }> = procedure(
  z.strictObject({
    id: z.string().min(1).max(100),
    origin: z
      .url({ protocol: /^https?$/ })
      .max(300)
      .optional(),
  }),
  async (ctx, user, { id, origin }) => {
    const server = await requireServer(ctx, user.id, id);
    const connection = requireConnection(ctx, server);
    if (!("url" in connection) || connection.token)
      throw new Refusal(
        "conflict",
        "Only a server with an address and no token has a sign-in.",
        "只有通过地址连接、且没有填令牌的服务器才能登录。",
      );
    const { url, clientId, clientSecret } = connection;
    const redirectUri = (origin ? new URL(origin).origin : siteOf(ctx.config)) + CALLBACK;
    const document = clientDocument(ctx.config);
    const state = `${id}.${randomBytes(24).toString("base64url")}`;
    const { beginSignIn } = await import("@/lib/adapters/mcp/oauth");
    const { page, ...trip } = await beginSignIn(
      { clock: ctx.clock, fetch: followFor(ctx, user, url) },
      {
        url,
        state,
        redirectUri,
        challenge: Challenge.parse(server.challenge),
        client: clientId ? { client_id: clientId, client_secret: clientSecret } : undefined,
        documentUrl: document?.redirect_uris.includes(redirectUri) ? document.client_id : undefined,
        earlier: unsealed(ctx, Grant, server.grantCipher),
      },
    );
    const tripCipher = sealed(ctx, { ...trip, state, expiresAt: later(ctx.clock, TRIP_MS) });
    await ctx.db.mcpServer.updateMany({ where: { id, userId: user.id, epoch: server.epoch }, data: { tripCipher } });
    return { url: page };
  },
);

/** A new epoch, so that no session of one account goes on under another's token. */
function storeGrant(ctx: Ctx, { id, userId, epoch }: ServerRow, grant: Grant | undefined): Promise<void> {
  return transact(ctx, "inbound", async (tx) => {
    const data = {
      grantCipher: grant ? sealed(tx, grant) : null,
      tripCipher: null,
      renewingUntil: null,
      epoch: epoch + 1,
    };
    await tx.db.mcpServer.updateMany({ where: { id, userId, epoch }, data });
    tx.live.changed(tx, userId);
    tx.afterCommit(() => disconnect(tx, id));
  });
}

/**
 * Ends a sign-in, and gives the page to show. Only the user who began it can, and only once, so a link from another
 * connects no account of theirs.
 */
export async function endMcpSignIn(ctx: Ctx, user: Actor, query: URLSearchParams): Promise<string> {
  const state = storable(query.get("state") ?? "");
  const where = { id: state.split(".")[0], userId: user.id };
  const server = await ctx.db.mcpServer.findFirst({ where });
  const trip = server && unsealed(ctx, Trip, server.tripCipher);
  const good = server && trip && same(state, trip.state) && trip.expiresAt > ctx.clock.now();
  const taken =
    good &&
    (await ctx.db.mcpServer.updateMany({
      where: { ...where, tripCipher: server.tripCipher },
      data: { tripCipher: null },
    }));
  if (!good || !taken || taken.count === 0) return `${server ? pathOf(server) : "/settings/mcp"}?signIn=expired`;

  const code = query.get("code");
  if (!code) return `${pathOf(server)}?signIn=denied`;
  try {
    const connection = requireConnection(ctx, server);
    const way = { clock: ctx.clock, fetch: followFor(ctx, user, "url" in connection ? connection.url : "") };
    const { redeem } = await import("@/lib/adapters/mcp/oauth");
    const tokens = await redeem(way, trip.grant, { code, iss: query.get("iss") ?? undefined, verifier: trip.verifier });
    await storeGrant(ctx, server, { ...trip.grant, tokens });
    await refresh(ctx, user, await requireServer(ctx, user.id, server.id));
  } catch (error) {
    if (!isRefusal(error)) throw error;
    await noteProblem(ctx, server, Object.assign(error, { kind: "unauthorized" as const, quote: undefined }));
  }
  return pathOf(server);
}

/** Forgets the tokens. Withdrawing Errand's access for good is done at the service. */
export const endMcpAccess: Procedure<ById, McpServerDetails> = procedure(ById, async (ctx, user, { id }) => {
  const server = await requireServer(ctx, user.id, id);
  const grant = unsealed(ctx, Grant, server.grantCipher);
  await storeGrant(ctx, server, grant && { ...grant, scope: undefined, tokens: undefined });
  if (server.enabled) await refresh(ctx, user, await requireServer(ctx, user.id, id));
  return detailsOf(ctx, user, id);
});
