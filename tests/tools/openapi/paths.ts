import type { Route } from "../../support/routes";

export function isApi({ path }: Route) {
  return path.startsWith("/api/v1/") && !path.includes("[...unknown]");
}

/** "/tasks/[id]" is "/tasks/{id}" in OpenAPI. */
export function templateOf(path: string) {
  return path.replace(/\[(?:\.\.\.)?(\w+)\]/g, "{$1}");
}

/** Routes that speak another's protocol, and so have no schema of ours. */
function foreign(name: string, methods: string[], params: string[], description: string) {
  const parameters = params.map((each) => ({ name: each, in: "path", required: true, schema: { type: "string" } }));
  const operation = { tags: ["Other protocols"], security: [], parameters, responses: { default: { description } } };
  return Object.fromEntries(methods.map((method) => [method, { operationId: method + name, ...operation }]));
}

const state = { enum: ["ok", "idle", "off", "failing"] };
const health = {
  type: "object",
  required: ["status", "database"],
  properties: { status: { enum: ["ok", "unavailable"] }, database: state, jobs: state, channels: state, model: state },
};
const content = { "application/json": { schema: health } };

/** The routes outside /api/v1, none of which takes a token. */
export const OUTSIDE = {
  "/health": {
    get: {
      operationId: "getPublicHealth",
      tags: ["Operating"],
      security: [],
      responses: {
        200: { description: "The server is ready.", content },
        503: { description: "It is starting, or cannot reach its database.", content },
      },
    },
  },
  "/feeds/{file}": foreign("Feed", ["get"], ["file"], "A user's calendar as iCalendar. The file's name is its secret."),
  "/webhooks/{kind}/{id}": foreign(
    "Webhook",
    ["get", "post"],
    ["kind", "id"],
    "In the format of its chat service or source.",
  ),
  "/webhooks/check/self": foreign("SelfCheck", ["post"], [], "Errand's own webhook, for the deployment check."),
  "/api/inngest": foreign("Inngest", ["get", "post", "put"], [], "Signed by Inngest. 404 when it is not in use."),
  "/api/auth/{nextauth}": foreign("Auth", ["get", "post"], ["nextauth"], "next-auth's routes, for browsers."),
  "/api/auth/callback/github": foreign("GitHubCallback", ["get"], [], "Where GitHub sends a browser back to."),
  "/api/auth/callback/oidc": foreign("OidcCallback", ["get"], [], "Where the issuer sends a browser back to."),
  "/api/auth/callback/mcp": foreign(
    "McpCallback",
    ["get"],
    [],
    "Where an MCP server's sign-in sends a browser back to.",
  ),
  "/api/auth/mcp-client": foreign(
    "McpClient",
    ["get"],
    [],
    "Errand's OAuth client metadata. 404 with no https address.",
  ),
};
