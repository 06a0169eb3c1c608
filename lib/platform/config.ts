import { join } from "node:path";
import { dataDirAt, tidy } from "./data-dir.mjs";
import { isWritable } from "./files/folder";
import { type Bucket, bucketOf } from "./files/s3/settings";
import { type FILE_STORES, type LOG_LEVELS, type SANDBOXES, TIME_LIMIT, Variables } from "./variables";

const OPENAI = "https://api.openai.com/v1";
const INNGEST_FREE_PLAN_STEPS = 5;

export type FileStore = (typeof FILE_STORES)[number];

export type Env = Readonly<Record<string, string | undefined>>;

export type Config = {
  port: number;
  host: string;
  /** An absolute path. */
  dataDir: string;
  /** The data folder can be written, and outlives this process. */
  lastingDisk: boolean;
  /** This process goes on between requests, so it can hold a connection. False on a serverless host. */
  longLived: boolean;
  /** Null leaves it to the database's record, or at the first start to `lastingDisk`. */
  fileStore: FileStore | null;
  /** Set exactly when `fileStore` is s3. */
  bucket: Bucket | null;
  /** The start of the id of a bucket or folder that the owner gives up for lost. */
  lostFiles: string | null;
  /** How long the host lets one request run. */
  timeLimitMs: number;
  databaseUrl: string | null;
  /** Like every address here, without a final slash. */
  publicUrl: string | null;
  adminToken: string | null;
  /** A token of the owner that lasts as long as this process, for the `errand` command. No setting gives it. */
  localToken: string | null;
  secret: string | null;
  /** The key id of a secret that the owner gives up for lost. */
  lostSecret: string | null;
  /** Each is `host` or `host:port`, in lower case, with an IPv6 address in brackets. */
  allowHosts: string[];
  /** CIDR ranges, besides loopback, whose X-Forwarded-For is believed. */
  trustedProxies: string[];
  proxy: { httpsProxy: string | null; httpProxy: string | null; noProxy: string | null };
  defaultModel: {
    baseUrl: string;
    apiKey: string | null;
    name: string;
    /** Dollars per million tokens. */
    price: { input: number; output: number; cached?: number } | null;
  } | null;
  inngest: { signingKey: string; eventKey: string; baseUrl: string | null } | null;
  /** The origin at which Inngest calls this server. Null leaves it to each sync. */
  inngestOrigin: string | null;
  /** Steps that the Inngest plan runs at once. */
  inngestConcurrency: number;
  /** Null takes bubblewrap where it works. */
  sandbox: (typeof SANDBOXES)[number] | null;
  /** The interpreter's path. Null looks for one. */
  python: string | null;
  /** The path of git, or `off`. Null looks for it. */
  git: string | null;
  /** A remote browser's endpoint, or Chromium's path. With neither, one is looked for. */
  browser: { url: string | null; path: string | null };
  /** An OpenTelemetry collector. */
  traces: { url: string; headers: Record<string, string>; service: string } | null;
  /** The embedded database is backed up daily, and before a migration. */
  backups: boolean;
  /** Of a Cloudflare Tunnel that brings `publicUrl` to this server. */
  tunnelToken: string | null;
  cloudflared: string;
  demo: boolean;
  logLevel: (typeof LOG_LEVELS)[number];
};

/** Something in the set-up that the person who starts the server must fix. Its message is the whole report. */
export class SetupError extends Error {
  override readonly name = "SetupError";
}

export const SETTING_NAMES: string[] = Object.keys(Variables.shape);

/** Those of these settings that have no value. */
export function unsetIn<Name extends string>(env: Env, names: readonly Name[]): Name[] {
  return names.filter((name) => tidy(env[name]) === undefined);
}

function readSettings(env: Env): Variables {
  const read = (name: string): string | undefined =>
    (name.endsWith("_PROXY") ? tidy(env[name.toLowerCase()]) : undefined) ?? tidy(env[name]);
  const parsed = Variables.safeParse(Object.fromEntries(SETTING_NAMES.map((name) => [name, read(name)])));
  if (parsed.success) return parsed.data;
  throw new SetupError(parsed.error.issues.map(({ path, message }) => `${path.join(".")} ${message}.`).join(" "));
}

/** A key alone is no model: many people have OPENAI_API_KEY set for other programs. */
function defaultModelOf(settings: Variables): Config["defaultModel"] {
  if (!settings.OPENAI_MODEL) return null;
  return {
    baseUrl: settings.OPENAI_BASE_URL ?? OPENAI,
    apiKey: settings.OPENAI_API_KEY ?? null,
    name: settings.OPENAI_MODEL,
    price: settings.ERRAND_MODEL_PRICE ?? null,
  };
}

function inngestOf(settings: Variables): Config["inngest"] {
  const { INNGEST_SIGNING_KEY: signingKey, INNGEST_EVENT_KEY: eventKey, INNGEST_BASE_URL: baseUrl } = settings;
  if (signingKey && eventKey) return { signingKey, eventKey, baseUrl: baseUrl ?? null };
  if (signingKey) throw new SetupError("INNGEST_EVENT_KEY must be set when INNGEST_SIGNING_KEY is.");
  if (eventKey) throw new SetupError("INNGEST_SIGNING_KEY must be set when INNGEST_EVENT_KEY is.");
  return null;
}

function tunnelTokenOf({ ERRAND_TUNNEL_TOKEN, ERRAND_PUBLIC_URL }: Variables): string | null {
  if (!ERRAND_TUNNEL_TOKEN || ERRAND_PUBLIC_URL) return ERRAND_TUNNEL_TOKEN ?? null;
  throw new SetupError("ERRAND_PUBLIC_URL must be set to the tunnel's public host name when ERRAND_TUNNEL_TOKEN is.");
}

function tracesOf(settings: Variables): Config["traces"] {
  const { OTEL_EXPORTER_OTLP_ENDPOINT: base, OTEL_EXPORTER_OTLP_HEADERS: headers = {}, OTEL_SERVICE_NAME } = settings;
  return base ? { url: `${base}/v1/traces`, headers, service: OTEL_SERVICE_NAME ?? "errand" } : null;
}

/** Any of its settings asks for a bucket, unless ERRAND_FILES names another store. */
function bucketIn(settings: Variables): Bucket | null {
  const named = Object.entries(settings).some(([name, value]) => name.startsWith("ERRAND_S3_") && value);
  if (settings.ERRAND_FILES ? settings.ERRAND_FILES !== "s3" : !named) return null;
  const { ERRAND_S3_BUCKET, ERRAND_S3_ACCESS_KEY_ID, ERRAND_S3_SECRET_ACCESS_KEY } = settings;
  if (!ERRAND_S3_BUCKET || !ERRAND_S3_ACCESS_KEY_ID || !ERRAND_S3_SECRET_ACCESS_KEY) {
    const needed = Object.entries({ ERRAND_S3_BUCKET, ERRAND_S3_ACCESS_KEY_ID, ERRAND_S3_SECRET_ACCESS_KEY });
    const missing = needed.flatMap(([name, value]) => (value ? [] : name));
    throw new SetupError(`${missing.join(" and ")} must be set to keep files in an S3 bucket.`);
  }
  return bucketOf({
    ...ERRAND_S3_BUCKET,
    accessKeyId: ERRAND_S3_ACCESS_KEY_ID,
    secretAccessKey: ERRAND_S3_SECRET_ACCESS_KEY,
    endpoint: settings.ERRAND_S3_ENDPOINT,
    region: settings.ERRAND_S3_REGION,
    addressing: settings.ERRAND_S3_ADDRESSING,
  });
}

/** A machine with a disk of its own ends no request, so there only Inngest's limit on a step holds. */
function timeLimitOf({ ERRAND_TIME_LIMIT, VERCEL }: Variables, lastingDisk: boolean): number {
  const seconds = ERRAND_TIME_LIMIT ?? (lastingDisk ? TIME_LIMIT.most : TIME_LIMIT.route);
  if (VERCEL && seconds > TIME_LIMIT.route) {
    throw new SetupError(`ERRAND_TIME_LIMIT must be ${TIME_LIMIT.route} at most on Vercel, which ends a request then.`);
  }
  return seconds * 1_000;
}

/** The data folder, even when another setting is bad. */
export function dataDirOf(env: Env): string {
  return dataDirAt(env.ERRAND_DATA_DIR, ".");
}

/** Reads the settings. An empty value is no value. Throws a SetupError that names each bad one. */
export function loadConfig(env: Env): Config {
  const settings = readSettings(env);
  const dataDir = dataDirOf(env);
  const lastingDisk = !settings.VERCEL && [dataDir, join(dataDir, "files")].some(isWritable);
  const publicUrl = settings.ERRAND_PUBLIC_URL ?? settings.VERCEL_PROJECT_PRODUCTION_URL ?? null;
  const bucket = bucketIn(settings);
  return {
    port: settings.PORT ?? 3000,
    host: settings.HOST ?? "127.0.0.1",
    dataDir,
    // Vercel's /tmp can be written, but goes with the instance.
    lastingDisk,
    longLived: !settings.VERCEL && !settings.AWS_LAMBDA_FUNCTION_NAME,
    fileStore: bucket ? "s3" : (settings.ERRAND_FILES ?? null),
    bucket,
    lostFiles: settings.ERRAND_LOST_FILES ?? null,
    timeLimitMs: timeLimitOf(settings, lastingDisk),
    databaseUrl: settings.DATABASE_URL ?? null,
    publicUrl,
    adminToken: settings.ERRAND_ADMIN_TOKEN ?? null,
    localToken: null,
    secret: settings.ERRAND_SECRET ?? null,
    lostSecret: settings.ERRAND_LOST_SECRET ?? null,
    allowHosts: settings.ERRAND_ALLOW_HOSTS ?? [],
    trustedProxies: settings.ERRAND_TRUSTED_PROXIES ?? [],
    proxy: {
      httpsProxy: settings.HTTPS_PROXY ?? null,
      httpProxy: settings.HTTP_PROXY ?? null,
      noProxy: settings.NO_PROXY ?? null,
    },
    defaultModel: defaultModelOf(settings),
    inngest: inngestOf(settings),
    inngestOrigin: URL.parse(settings.INNGEST_SERVE_ORIGIN ?? publicUrl ?? "")?.origin ?? null,
    inngestConcurrency: settings.ERRAND_INNGEST_CONCURRENCY ?? INNGEST_FREE_PLAN_STEPS,
    sandbox: settings.ERRAND_SANDBOX ?? null,
    python: settings.ERRAND_PYTHON ?? null,
    git: settings.ERRAND_GIT ?? null,
    browser: { url: settings.ERRAND_BROWSER_URL ?? null, path: settings.ERRAND_BROWSER_PATH ?? null },
    traces: tracesOf(settings),
    backups: settings.ERRAND_BACKUPS ?? true,
    tunnelToken: tunnelTokenOf(settings),
    cloudflared: settings.ERRAND_CLOUDFLARED ?? "cloudflared",
    demo: settings.ERRAND_DEMO ?? false,
    logLevel: settings.ERRAND_LOG_LEVEL ?? "info",
  };
}

/** Where a person's browser finds this server. */
export function siteOf({ publicUrl, host, port }: Config): string {
  if (publicUrl) return publicUrl;
  if (host === "0.0.0.0" || host === "::") return `http://localhost:${port}`;
  return `http://${host.includes(":") ? `[${host}]` : host}:${port}`;
}

/** The values in the settings that must never be shown. */
export function secretsIn(config: Config): string[] {
  const { adminToken, secret, defaultModel, inngest, databaseUrl, proxy } = config;
  const passwords = [databaseUrl, proxy.httpsProxy, proxy.httpProxy].map((url) => URL.parse(url ?? "")?.password);
  const values = [adminToken, secret, defaultModel?.apiKey, inngest?.signingKey, inngest?.eventKey, ...passwords];
  values.push(config.bucket?.secretAccessKey);
  // Hosted browsers take their key in the address.
  values.push(config.browser.url, config.localToken, config.tunnelToken);
  values.push(...Object.values(config.traces?.headers ?? {}));
  return values.filter((value): value is string => Boolean(value));
}
