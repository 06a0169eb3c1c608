import { createHash, randomUUID } from "node:crypto";
import { serveWeb, startPlain } from "./mcp";

const refuse = (error: string) => Response.json({ error }, { status: 400 });

/** An MCP server behind OAuth 2.1. Its issuer insists on PKCE and the resource, and ends a grant whose refresh token is reused. */
export async function startProtected(tools: unknown[]) {
  const clients = new Map<string, string[]>();
  const codes = new Map<string, URLSearchParams>();
  const state = {
    /** Over the issuer's own. */
    metadata: {} as object,
    described: {} as object,
    access: new Map<string, string>(),
    refresh: new Map<string, string>(),
    issued: [] as string[],
    renewals: 0,
    reused: 0,
    needs: "read",
    denies: false,
    down: false,
    clients,
  };

  function issue(scope: string) {
    const [access_token, refresh_token] = [`at-${randomUUID()}`, `rt-${randomUUID()}`];
    state.access.set(access_token, scope);
    state.refresh.set(refresh_token, scope);
    state.issued.push(access_token, refresh_token);
    return Response.json({ access_token, refresh_token, token_type: "Bearer", expires_in: 3_600, scope });
  }

  function token(form: URLSearchParams) {
    if (state.down) return new Response("busy", { status: 503 });
    if (form.get("resource") !== server.url) return refuse("invalid_target");
    if (!clients.has(form.get("client_id") ?? "")) return refuse("invalid_client");
    if (form.get("grant_type") === "refresh_token") {
      const given = form.get("refresh_token") ?? "";
      const scope = state.refresh.get(given);
      if (scope === undefined) {
        state.reused++;
        return refuse("invalid_grant");
      }
      state.refresh.delete(given);
      state.renewals++;
      return issue(scope);
    }
    const asked = codes.get(form.get("code") ?? "");
    codes.delete(form.get("code") ?? "");
    const challenge = createHash("sha256")
      .update(form.get("code_verifier") ?? "")
      .digest("base64url");
    const good = asked?.get("code_challenge") === challenge && asked.get("redirect_uri") === form.get("redirect_uri");
    return good ? issue(asked.get("scope") ?? "") : refuse("invalid_grant");
  }

  function authorize(query: URLSearchParams) {
    const back = new URL(query.get("redirect_uri") ?? "");
    const known = clients.get(query.get("client_id") ?? "")?.includes(back.href);
    if (!known || query.get("code_challenge_method") !== "S256" || query.get("resource") !== server.url)
      return refuse("invalid_request");
    const code = randomUUID();
    codes.set(code, query);
    const outcome = state.denies ? { error: "access_denied" } : { code };
    back.search = `${new URLSearchParams({ ...outcome, state: query.get("state") ?? "", iss: issuer.origin } as never)}`;
    return new Response(null, { status: 302, headers: { location: back.href } });
  }

  const issuer = await serveWeb(async (request) => {
    const { pathname, searchParams, origin } = new URL(request.url);
    if (pathname === "/authorize") return authorize(searchParams);
    if (pathname === "/token") return token(new URLSearchParams(await request.text()));
    if (pathname === "/register") {
      const [client, client_id] = [await request.json(), randomUUID()];
      clients.set(client_id, client.redirect_uris);
      return Response.json({ ...client, client_id }, { status: 201 });
    }
    if (pathname !== "/.well-known/oauth-authorization-server") return new Response(null, { status: 404 });
    return Response.json({
      issuer: origin,
      authorization_endpoint: `${origin}/authorize`,
      token_endpoint: `${origin}/token`,
      registration_endpoint: `${origin}/register`,
      response_types_supported: ["code"],
      code_challenge_methods_supported: ["S256"],
      token_endpoint_auth_methods_supported: ["none"],
      authorization_response_iss_parameter_supported: true,
      ...state.metadata,
    });
  });

  const server = await startPlain(tools, (request): Response | undefined => {
    const { pathname, origin } = new URL(request.url);
    if (pathname === "/described")
      return Response.json({ resource: `${origin}/mcp`, authorization_servers: [issuer.origin], ...state.described });
    const scope = state.access.get(request.headers.get("authorization")?.slice("Bearer ".length) ?? "");
    if (scope?.split(" ").includes(state.needs)) return undefined;
    const why = scope === undefined ? "invalid_token" : "insufficient_scope";
    const challenge = `Bearer error="${why}", scope="${state.needs}", resource_metadata="${origin}/described"`;
    return new Response(null, { status: scope === undefined ? 401 : 403, headers: { "www-authenticate": challenge } });
  });

  return Object.assign(state, { server, issuer, close: () => Promise.all([server.close(), issuer.close()]) });
}
