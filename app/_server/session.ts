import { NextRequest } from "next/server";
import { getToken } from "next-auth/jwt";
import { z } from "zod";
import { userOfSession } from "@/lib/core/accounts/sessions";
import type { Ctx } from "@/lib/platform/ctx";
import type { Actor } from "@/lib/platform/operation";

const Payload = z.object({ userId: z.string(), stamp: z.string() });

/** The host and port in the browser's address bar. */
export function hostOf(headers: Headers): string {
  return (headers.get("x-forwarded-host") ?? headers.get("host") ?? "").split(",")[0]?.trim() ?? "";
}

/**
 * The client's address. The launcher overwrites `x-errand-peer`. A proxy on this machine, or a host with no launcher,
 * would make every visitor one peer, so there the address that the proxy added last is used.
 */
export function peerOf(headers: Headers): string | null {
  // With no launcher to overwrite it, the header is whatever the client chose.
  const peer = process.env.ERRAND_LAUNCHED ? headers.get("x-errand-peer") : null;
  if (peer && !/^(::1$|(::ffff:)?127\.)/.test(peer)) return peer;
  return headers.get("x-forwarded-for")?.split(",").at(-1)?.trim() || peer;
}

/** Browsers share cookies between the ports of a host, so the port is part of the name. */
export function cookieName(headers: Headers, purpose: "session" | "csrf" | "callback"): string {
  return `errand.${purpose}${/:\d+$/.exec(hostOf(headers))?.[0].replace(":", ".") ?? ""}`;
}

export function sessionSecret(ctx: Ctx): string {
  return ctx.secrets.derive("session");
}

export async function userOfCookie(ctx: Ctx, headers: Headers): Promise<Actor | null> {
  const cookie = headers.get("cookie");
  if (!cookie) return null;
  // Only the cookie is passed on: next-auth would also take a session from the Authorization header.
  const req = new NextRequest("http://localhost", { headers: { cookie } });
  const token = await getToken({ req, secret: sessionSecret(ctx), cookieName: cookieName(headers, "session") });
  const session = Payload.safeParse(token);
  return session.success ? userOfSession(ctx, session.data) : null;
}
