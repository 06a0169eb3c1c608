import { unescape as percentDecode } from "node:querystring";
import { z } from "zod";
import { ADDRESSING, parseBucket } from "./files/s3/settings";
import { parseProxies } from "./http/peer";

// What each environment variable may hold. config.ts makes one Config of them.

export const LOG_LEVELS = ["debug", "info", "warn", "error", "silent"] as const;
export const FILE_STORES = ["disk", "database", "s3"] as const;
export const SANDBOXES = ["bubblewrap", "just-bash"] as const;
/** In seconds. `route` is the routes' `maxDuration`, and `most` is the longest step that Inngest waits for. */
export const TIME_LIMIT = { least: 10, route: 300, most: 7_200 } as const;
const MIN_SECRET_LENGTH = 16;

/** A setting read by `parse`, which gives null for a bad value. The value is never echoed: it may hold a password. */
function setting<T>(rule: string, parse: (text: string) => T | null): z.ZodType<T | undefined> {
  return z
    .string()
    .transform((text, check) => {
      // NFKC turns the full-width digits and punctuation of a Chinese keyboard into ASCII.
      const value = parse(text.normalize("NFKC"));
      if (value === null) check.addIssue({ code: "custom", message: `must be ${rule}` });
      return value ?? z.NEVER;
    })
    .optional();
}

function parsePort(text: string): number | null {
  return /^\d+$/.test(text) && Number(text) >= 1 && Number(text) <= 65_535 ? Number(text) : null;
}

function parseAddress(text: string, assumed: "http" | "https", allowed = /^https?:$/): string | null {
  const url = URL.parse(text.includes("://") ? text : `${assumed}://${text}`);
  return url && allowed.test(url.protocol) ? url.href.replace(/\/+$/, "") : null;
}

function parseWebAddress(text: string): string | null {
  return parseAddress(text, /^(localhost\b|\[|[\d.]+(:|\/|$))/i.test(text) ? "http" : "https");
}

function parseHosts(text: string): string[] | null {
  const hosts: string[] = [];
  for (const entry of text.split(/[\s,;、]+/).filter(Boolean)) {
    const bare = entry.replace(/^https?:\/\//i, "").replace(/\/$/, "");
    const bracketed = z.ipv6().safeParse(bare).success ? `[${bare}]` : bare;
    const [, name, port] = /^(\[.+\]|[^:/@*?#]+)(?::(\d+))?$/.exec(bracketed) ?? [];
    const host = name && URL.parse(`http://${name}`)?.hostname;
    if (!host || (port && !parsePort(port))) return null;
    hosts.push(port ? `${host}:${Number(port)}` : host);
  }
  return hosts;
}

function parsePrice(text: string): { input: number; output: number; cached?: number } | null {
  const parts = text.split(/\s*[\s,;/、]\s*/);
  if (parts.length > 3 || !parts.every((part) => /^\$?\d*\.?\d+$/.test(part))) return null;
  const [input = 0, output, cached] = parts.map((part) => Number(part.replace("$", "")));
  // A cached price above the input's is a decimal comma.
  if (output === undefined || (cached ?? 0) > input) return null;
  return { input, output, ...(cached !== undefined && { cached }) };
}

/** OpenTelemetry's form: `name=value` pairs between commas, each value percent-encoded. */
function parseHeaders(text: string): Record<string, string> | null {
  const headers: Record<string, string> = {};
  for (const pair of text.split(",").filter((each) => each.trim())) {
    const [, name, value] = /^\s*([\w-]+)\s*=\s*([\x20-\x7e]*?)\s*$/.exec(pair) ?? [];
    if (!name || !value) return null;
    headers[name] = percentDecode(value);
  }
  return headers;
}

/** Cloudflare shows the token inside a command, which people paste whole. It is JSON in base64. */
function parseTunnelToken(text: string): string | null {
  const token = /(?:^|[\s="'])(eyJ[\w+/]+=*)["']?$/.exec(text)?.[1] ?? "";
  try {
    z.object({ a: z.string(), s: z.string(), t: z.string() }).parse(JSON.parse(atob(token)));
    return token;
  } catch {
    return null;
  }
}

const Address = setting("an http or https address, such as https://example.com", parseWebAddress);
const ProxyAddress = setting("an http, https or socks5 proxy, such as http://127.0.0.1:7890", (text) =>
  parseAddress(text, "http", /^(https?|socks5h?):$/),
);
const Text = z.string().optional();

export const Variables = z.object({
  PORT: setting("a whole number from 1 to 65535", parsePort),
  HOST: setting(
    "an IP address or a host name, such as 127.0.0.1 or 0.0.0.0",
    (text) => /^\[?([\w.-]+|[\da-f]*:[\da-f]*:[\da-f:.]*)\]?$/i.exec(text)?.[1] ?? null,
  ),
  ERRAND_DATA_DIR: Text,
  ERRAND_FILES: setting(
    FILE_STORES.join(" or "),
    (text) => FILE_STORES.find((store) => store === text.toLowerCase()) ?? null,
  ),
  ERRAND_LOST_FILES: Text,
  ERRAND_S3_BUCKET: setting("a bucket's name, or bucket/folder in letters, digits and . _ -", parseBucket),
  ERRAND_S3_ENDPOINT: setting(
    "an http or https address with no password or query, such as https://s3.example.com",
    (text) => (/[@?#]/.test(text) ? null : parseWebAddress(text)),
  ),
  ERRAND_S3_REGION: setting("a region, such as us-east-1 or auto", (text) => /^[\w-]{1,40}$/.exec(text)?.[0] ?? null),
  ERRAND_S3_ADDRESSING: setting(
    ADDRESSING.join(" or "),
    (text) => ADDRESSING.find((style) => style === text.toLowerCase()) ?? null,
  ),
  ERRAND_S3_ACCESS_KEY_ID: setting("ASCII with no spaces", (text) => /^[!-~]+$/.exec(text)?.[0] ?? null),
  ERRAND_S3_SECRET_ACCESS_KEY: Text,
  ERRAND_TIME_LIMIT: setting(`a whole number of seconds from ${TIME_LIMIT.least} to ${TIME_LIMIT.most}`, (text) =>
    /^\d+$/.test(text) && Number(text) >= TIME_LIMIT.least && Number(text) <= TIME_LIMIT.most ? Number(text) : null,
  ),
  VERCEL: Text,
  VERCEL_PROJECT_PRODUCTION_URL: Address,
  AWS_LAMBDA_FUNCTION_NAME: Text,
  DATABASE_URL: z
    .string()
    .regex(/^postgres(ql)?:\/\//, "must look like postgres://user:password@host:5432/database")
    .optional(),
  ERRAND_PUBLIC_URL: Address,
  ERRAND_ADMIN_TOKEN: z
    .string()
    .regex(/^[\x21-\x7e]+$/, "must be ASCII with no spaces, since it travels in a header")
    .optional(),
  ERRAND_SECRET: z
    .string()
    .min(MIN_SECRET_LENGTH, `must have at least ${MIN_SECRET_LENGTH} characters; try: openssl rand -base64 32`)
    .optional(),
  ERRAND_LOST_SECRET: setting(
    "the 8 characters of the key id that the refused start named",
    (text) => /^[\da-f]{8}$/.exec(text.toLowerCase())?.[0] ?? null,
  ),
  ERRAND_ALLOW_HOSTS: setting("a comma-separated list of host or host:port", parseHosts),
  ERRAND_TRUSTED_PROXIES: setting(
    "a comma-separated list of IP addresses, CIDR ranges or the word private",
    parseProxies,
  ),
  HTTPS_PROXY: ProxyAddress,
  HTTP_PROXY: ProxyAddress,
  NO_PROXY: Text,
  OPENAI_BASE_URL: Address,
  OPENAI_API_KEY: Text,
  OPENAI_MODEL: Text,
  ERRAND_MODEL_PRICE: setting("input,output in dollars per million tokens, such as 0.27,1.10", parsePrice),
  INNGEST_SIGNING_KEY: Text,
  INNGEST_EVENT_KEY: Text,
  INNGEST_BASE_URL: Address,
  INNGEST_SERVE_ORIGIN: Address,
  ERRAND_INNGEST_CONCURRENCY: setting("a whole number, 3 or more", (text) =>
    /^\d{1,6}$/.test(text) && Number(text) >= 3 ? Number(text) : null,
  ),
  ERRAND_SANDBOX: setting(
    SANDBOXES.join(" or "),
    (text) => SANDBOXES.find((sandbox) => sandbox === text.toLowerCase()) ?? null,
  ),
  ERRAND_PYTHON: Text,
  ERRAND_GIT: Text,
  ERRAND_BROWSER_PATH: Text,
  ERRAND_BROWSER_URL: setting("a ws, wss, http or https address, such as ws://127.0.0.1:9222", (text) =>
    parseAddress(text, "http", /^(ws|http)s?:$/),
  ),
  OTEL_EXPORTER_OTLP_ENDPOINT: Address,
  OTEL_EXPORTER_OTLP_HEADERS: setting("a comma-separated list of name=value", parseHeaders),
  OTEL_SERVICE_NAME: Text,
  ERRAND_BACKUPS: setting("on or off", (text) => z.stringbool().safeParse(text).data ?? null),
  ERRAND_TUNNEL_TOKEN: setting(
    "the whole token from the tunnel's page at Cloudflare, which begins eyJ",
    parseTunnelToken,
  ),
  ERRAND_CLOUDFLARED: Text,
  ERRAND_DEMO: setting("true or false", (text) => z.stringbool().safeParse(text).data ?? null),
  ERRAND_LOG_LEVEL: setting(
    `one of ${LOG_LEVELS.join(", ")}`,
    (text) => LOG_LEVELS.find((level) => level === text.toLowerCase()) ?? null,
  ),
});
export type Variables = z.infer<typeof Variables>;
