import {
  type AuthorizationServerMetadata,
  checkResourceAllowed,
  computeScopeUnion,
  discoverOAuthServerInfo,
  exchangeAuthorization,
  IssuerMismatchError,
  OAuthError,
  type OAuthTokens,
  RegistrationRejectedError,
  refreshAuthorization,
  registerClient,
  startAuthorization,
} from "@modelcontextprotocol/client";
import { readUpTo, within } from "@/lib/adapters/channels/wire";
import type { Clock } from "@/lib/platform/clock";
import { messageOf } from "@/lib/platform/errors";
import type { Fetch } from "@/lib/platform/http/port";
import { type Challenge, type Fault, fault, isFault, networkFault, silent } from "./fault";
import { clientMetadata, type Grant, type Tokens } from "./grant";
import { CONNECT_SECONDS } from "./limits";

export type Way = { clock: Clock; fetch: Fetch };

const REPLY_BYTES = 256 * 1024;
const ENDED = ["invalid_grant", "invalid_client", "unauthorized_client"];

const refused = (en: string, zh: string, quote?: string): Fault =>
  fault({ kind: "refused", sent: false, quote }, en, zh);

/** A code or a token travels to these addresses, and the person's browser to one of them. */
function requireSafe(address: string | URL): void {
  const { protocol, hostname } = new URL(address);
  if (protocol === "https:" || (protocol === "http:" && /^(localhost|127\.0\.0\.1|\[::1\])$/.test(hostname))) return;
  throw refused("The sign-in names an address that is not https.", "登录流程给出的地址不是 https。", String(address));
}

/** Runs one exchange within limits of time and size. The SDK passes over some failed requests, so the first is kept. */
async function asking<T>({ clock, fetch }: Way, work: (fetchFn: Fetch) => Promise<T>): Promise<T> {
  let failed: Fault | undefined;
  const fetchFn: Fetch = (url, init) =>
    within({ clock, signal: new AbortController().signal }, CONNECT_SECONDS * 1_000, async (signal) => {
      try {
        const response = await fetch(url, { ...init, signal });
        const body = await readUpTo(response, REPLY_BYTES);
        if (!body)
          throw refused("The sign-in's server answered with more than 256 KB.", "登录服务器返回的内容超过了 256 KB。");
        return new Response(body.length > 0 ? Buffer.from(body) : null, {
          status: response.status,
          headers: response.headers,
        });
      } catch (error) {
        failed ??= signal.aborted ? silent(CONNECT_SECONDS) : networkFault(error, new URL(String(url)).host);
        throw failed;
      }
    });
  try {
    return await work(fetchFn);
  } catch (error) {
    const cause = failed ?? error;
    if (isFault(cause)) throw Object.assign(cause, { sent: false });
    if (error instanceof IssuerMismatchError)
      throw refused(
        "The sign-in's server is not the issuer that it was said to be.",
        "登录服务器与声明的签发方不一致。",
      );
    if (error instanceof RegistrationRejectedError)
      throw refused(
        `The sign-in's server would not register Errand (HTTP ${error.status}). Enter a client ID, or a token.`,
        `登录服务器拒绝注册 Errand（HTTP ${error.status}）。请填写客户端 ID 或令牌。`,
      );
    // Its description may repeat the request, so only the code is told.
    const code = error instanceof OAuthError ? error.code.replace(/\W/g, "").slice(0, 40) : null;
    if (code === null)
      throw refused(
        "The sign-in's server sent a malformed reply.",
        "登录服务器的回复格式不对。",
        Object(error).name === "Error" ? messageOf(error) : undefined,
      );
    const kind = ENDED.includes(code) ? "unauthorized" : "refused";
    throw fault({ kind, sent: false }, `The sign-in was turned down (${code}).`, `登录被拒绝（${code}）。`);
  }
}

type Wish = {
  url: string;
  challenge: Challenge;
  redirectUri: string;
  state: string;
  /** One that the person registered by hand. */
  client?: Grant["client"];
  /** Where an issuer can read `clientMetadata`, if it can. */
  documentUrl?: string;
  earlier?: Grant;
};

/** Finds the server's issuer, registers there if need be, and gives the page to send the browser to. */
export function beginSignIn(way: Way, wish: Wish): Promise<{ page: string; grant: Grant; verifier: string }> {
  const { url, challenge, redirectUri, state, earlier } = wish;
  return asking(way, async (fetchFn) => {
    const resourceMetadataUrl = challenge.metadataUrl ? new URL(challenge.metadataUrl) : undefined;
    const found = await discoverOAuthServerInfo(url, { resourceMetadataUrl, fetchFn });
    const { authorizationServerMetadata: metadata, resourceMetadata: described } = found;
    if (!metadata)
      throw refused("This server offers no sign-in. Enter a token instead.", "这个服务器不提供登录，请改填令牌。");
    if (described && !checkResourceAllowed({ requestedResource: url, configuredResource: described.resource }))
      throw refused(
        "The server asks for a sign-in to another resource.",
        "服务器要求登录的是另一个资源。",
        described.resource,
      );
    if (!metadata.code_challenge_methods_supported?.includes("S256"))
      throw refused("The sign-in's server does not offer PKCE with S256.", "登录服务器不支持 PKCE（S256）。");
    const { issuer, authorization_endpoint, token_endpoint, registration_endpoint } = metadata;
    for (const address of [authorization_endpoint, token_endpoint, registration_endpoint])
      if (address) requireSafe(address);

    const same = earlier?.issuer === issuer ? earlier : undefined;
    // What the person registered with one issuer must not go to another that the server names later.
    if (wish.client && earlier && !same)
      throw refused(
        "The server now names another issuer. Enter its client ID again.",
        "服务器换了登录的签发方，请重新填写客户端 ID。",
      );
    const wanted = computeScopeUnion(same?.scope, challenge.scope ?? described?.scopes_supported?.join(" "));
    const scope = computeScopeUnion(
      wanted,
      wanted && metadata.scopes_supported?.includes("offline_access") ? "offline_access" : undefined,
    );
    const register = async (): Promise<Grant["client"]> => {
      const document = metadata.client_id_metadata_document_supported && wish.documentUrl;
      // Registering goes first, since an issuer may not be able to reach a self-hosted server's document.
      if (registration_endpoint) {
        try {
          return await registerClient(issuer, {
            metadata,
            clientMetadata: clientMetadata(redirectUri),
            scope,
            fetchFn,
          });
        } catch (error) {
          if (!document || !(error instanceof RegistrationRejectedError)) throw error;
        }
      }
      if (document) return { client_id: document };
      throw refused(
        `This sign-in needs a client that is registered by hand. Make one with the redirect address ${redirectUri} and enter its ID, or enter a token.`,
        `这个登录需要手动注册客户端。请用回调地址 ${redirectUri} 注册后填写客户端 ID，或改填令牌。`,
      );
    };
    // A registration that has never led to tokens, or no longer does, may be one that the issuer has forgotten.
    const registered =
      same?.tokens && same.redirectUri === redirectUri && same.scope === scope ? same.client : undefined;
    const client = wish.client ?? registered ?? (await register());
    const resource = described?.resource ?? url.replace(/[?#].*/, "");
    const started = await startAuthorization(issuer, {
      metadata,
      clientInformation: client,
      redirectUrl: redirectUri,
      scope,
      state,
      resource,
    });
    const grant = { issuer, metadata, client, redirectUri, resource, scope };
    return { page: started.authorizationUrl.href, grant, verifier: started.codeVerifier };
  });
}

function tokensOf({ clock }: Way, { access_token, refresh_token, expires_in }: OAuthTokens): Tokens {
  if (!/^[\x21-\x7e]+$/.test(access_token))
    throw refused("The sign-in gave a malformed token.", "登录得到的令牌格式不对。");
  // A little early, so that none runs out on its way.
  const renewAt = expires_in ? clock.now().getTime() + Math.max(expires_in * 0.5, expires_in - 60) * 1_000 : undefined;
  return { access: access_token, refresh: refresh_token, renewAt };
}

const partiesOf = ({
  metadata,
  client,
  resource,
}: Grant): { metadata: AuthorizationServerMetadata; clientInformation: Grant["client"]; resource: string } => ({
  metadata: metadata as AuthorizationServerMetadata,
  clientInformation: client,
  resource,
});

export function redeem(
  way: Way,
  grant: Grant,
  given: { code: string; iss?: string; verifier: string },
): Promise<Tokens> {
  const { code: authorizationCode, iss, verifier: codeVerifier } = given;
  const request = { ...partiesOf(grant), authorizationCode, iss, codeVerifier, redirectUri: grant.redirectUri };
  return asking(way, async (fetchFn) =>
    tokensOf(way, await exchangeAuthorization(grant.issuer, { ...request, fetchFn })),
  );
}

export function renew(way: Way, grant: Grant, refreshToken: string): Promise<Tokens> {
  const request = { ...partiesOf(grant), refreshToken };
  return asking(way, async (fetchFn) =>
    tokensOf(way, await refreshAuthorization(grant.issuer, { ...request, fetchFn })),
  );
}
