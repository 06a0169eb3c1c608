import { z } from "zod";

const Tokens = z.object({ access: z.string(), refresh: z.string().optional(), renewAt: z.number().optional() });
export type Tokens = z.infer<typeof Tokens>;

/** All that a sign-in leaves. Its tokens go only to the endpoints that gave them, whatever the server says later. */
export const Grant = z.object({
  issuer: z.string(),
  metadata: z.record(z.string(), z.unknown()),
  client: z.object({
    client_id: z.string(),
    client_secret: z.string().optional(),
    token_endpoint_auth_method: z.string().optional(),
  }),
  redirectUri: z.string(),
  resource: z.string(),
  scope: z.string().optional(),
  tokens: Tokens.optional(),
});
export type Grant = z.infer<typeof Grant>;

type ClientMetadata = Record<"client_name" | "application_type" | "token_endpoint_auth_method", string> &
  Record<"redirect_uris" | "grant_types" | "response_types", string[]>;

/** How Errand describes itself to an issuer. */
export function clientMetadata(redirectUri: string): ClientMetadata {
  return {
    client_name: "Errand",
    application_type: redirectUri.startsWith("https:") ? "web" : "native",
    token_endpoint_auth_method: "none",
    redirect_uris: [redirectUri],
    grant_types: ["authorization_code", "refresh_token"],
    response_types: ["code"],
  };
}
