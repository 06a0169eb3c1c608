import type { z } from "zod";
import { getCtx } from "@/lib/assembly/boot";
import { digest } from "@/lib/core/accounts/hashes";
import { admitBearer } from "@/lib/core/accounts/suspects";
import type { Ctx } from "@/lib/platform/ctx";
import { Refusal, STATUS_OF } from "@/lib/platform/errors";
import { nearestLocale } from "@/lib/platform/i18n";
import { type Actor, type Operation, perform } from "@/lib/platform/operation";
import { storableDeep } from "@/lib/platform/text";
import { readJson } from "./body";
import { type Failure, failureOf, notSignedIn } from "./failure";
import { flushHints } from "./hints";
import { lockedDown } from "./policy";
import { requestSpan } from "./request-span";
import { userOfCookie } from "./session";
import { bearerOf, hostOf, peerOf } from "./visitor";

export { readBody } from "./body";

export type Params = Record<string, string | string[] | undefined>;
export type Handler = ((request: Request, context: { params: Promise<Params> }) => Promise<Response>) & {
  shape?: Shape;
};

/** What the OpenAPI document says of a route. `takes` and `gives` are media types, where those are not JSON. */
export type Shape = { input?: z.ZodType; takes?: string; gives?: string; status?: number };

type Options<Output> = {
  /** Of a success. The default is 200. */
  status?: number;
  /** A field that is kept out of the receipt, so that a repeated Idempotency-Key gets the response without it. */
  shownOnce?: keyof Output & string;
};

const KEY_LIMIT = 255;

function json(body: unknown, status: number): Response {
  const headers = new Headers({ "cache-control": "no-store", "x-content-type-options": "nosniff" });
  if (status === 401) headers.set("www-authenticate", "Bearer");
  return Response.json(body, { status, headers });
}

export function errorResponse({ retryAfter, ...error }: Failure): Response {
  const response = json({ error }, error.code === "internal" ? 500 : STATUS_OF[error.code]);
  if (retryAfter) response.headers.set("retry-after", String(retryAfter));
  return response;
}

function isSameOrigin(ctx: Ctx, headers: Headers): boolean {
  const site = headers.get("sec-fetch-site");
  if (site !== null) return site === "same-origin";
  // Browsers send no Sec-Fetch-Site to a plain HTTP address other than localhost.
  const origin = headers.get("origin") ?? "";
  if (!URL.canParse(origin)) return false;
  const { publicUrl } = ctx.config;
  return new URL(origin).host === hostOf(headers) || (publicUrl !== null && origin === new URL(publicUrl).origin);
}

/** The user, and whether they are a browser with a session. */
type Visitor = { user: Actor; browser: boolean };

async function authenticate(ctx: Ctx, { headers, method }: Request): Promise<Visitor> {
  const token = bearerOf(headers);
  const browser = token === undefined;
  const bearer = browser ? null : await admitBearer(ctx, token, peerOf(headers));
  const user = browser ? await userOfCookie(ctx, headers) : bearer?.user;
  if (!user) throw notSignedIn();
  if (bearer && bearer.reach !== "all")
    throw new Refusal("forbidden", "This token reaches only /api/v1/mcp.", "这个令牌只能用于 /api/v1/mcp。");
  if (browser && method !== "GET" && method !== "HEAD" && !isSameOrigin(ctx, headers)) {
    throw new Refusal(
      "forbidden",
      "A session works only from Errand's own pages.",
      "登录状态只能在 Errand 自己的页面中使用。",
    );
  }
  return { user, browser };
}

/** Any token, and never a session. Its user acts as the outside agent that has the token's name. */
async function authenticateCaller(ctx: Ctx, { headers }: Request): Promise<Visitor> {
  const token = bearerOf(headers);
  const bearer = token === undefined ? null : await admitBearer(ctx, token, peerOf(headers));
  if (!bearer) throw new Refusal("unauthorized", "Send a valid bearer token.", "请提供有效的令牌。");
  // MCP asks this of every server, against DNS rebinding.
  if (headers.has("origin") && !isSameOrigin(ctx, headers))
    throw new Refusal(
      "forbidden",
      "Origin: another site's pages cannot call this.",
      "其他网站的页面不能调用这个地址。",
    );
  return { user: { ...bearer.user, caller: bearer.name }, browser: false };
}

/** Answers in a span, and lets the hints leave before the response does. */
export function served(answer: (ctx: Ctx, request: Request, params: Params) => Promise<Response>): Handler {
  return async (request, context) => {
    const [ctx, params] = [await getCtx(), { ...(await context.params) }];
    try {
      const run = (): Promise<Response> => answer(ctx, request, params);
      return lockedDown(await (ctx.tracer?.run(requestSpan(request, params), run) ?? run()));
    } finally {
      await flushHints(ctx);
    }
  };
}

type Handle = (ctx: Ctx, user: Actor, request: Request, params: Params) => Promise<Response>;

function guarded(admit: typeof authenticate, handle: Handle, shape?: Shape): Handler {
  const answer = async (ctx: Ctx, request: Request, params: Params): Promise<Response> => {
    let visitor: Visitor | undefined;
    try {
      visitor = await admit(ctx, request);
      return await handle(ctx, visitor.user, request, storableDeep({ ...params }));
    } catch (error) {
      // A page shows the message to a person; a program gets English whatever the settings, unless it asks.
      const asked = nearestLocale(request.headers.get("x-errand-language"));
      return errorResponse(failureOf(ctx, error, visitor?.browser ? visitor.user.locale : asked));
    }
  };
  return Object.assign(served(answer), { shape });
}

/** For what is not JSON in and out: files, exports and event streams. */
export function rawRoute(handle: Handle, shape?: Shape): Handler {
  return guarded(authenticate, handle, shape);
}

/** For the MCP server: the one route that an outside agent's token reaches. */
export function callerRoute(handle: Handle, shape?: Shape): Handler {
  return guarded(authenticateCaller, handle, shape);
}

function queryOf({ searchParams }: URL): object {
  const camel = (name: string): string => name.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());
  const given = [...searchParams].filter(([, value]) => value !== "");
  return Object.fromEntries(given.map(([name, value]) => [camel(name), value]));
}

export function idempotencyKey({ method, headers, url }: Request): string | undefined {
  const key = headers.get("idempotency-key");
  if (method !== "POST" || !key) return undefined;
  if (key.length > KEY_LIMIT) {
    throw new Refusal(
      "invalid_input",
      `Idempotency-Key: longer than the limit of ${KEY_LIMIT} characters`,
      `Idempotency-Key 超过了 ${KEY_LIMIT} 个字符的上限`,
    );
  }
  // Hashed, since a long path would not fit the index.
  return digest(`${method} ${new URL(url).pathname} ${key}`);
}

/** Performs the operation so that `field` reaches this caller but not the receipt. */
async function performShowingOnce<Input, Output>(
  field: string,
  ...[ctx, user, operation, raw, key]: Parameters<typeof perform<Input, Output>>
): Promise<object> {
  let shown = {};
  const withhold = (output: Output): object => {
    const { [field]: value, ...rest } = output as Record<string, unknown>;
    shown = { [field]: value };
    return rest;
  };
  const withholding: Operation<Input, object> = operation.atomic
    ? { ...operation, run: (...args: Parameters<typeof operation.run>) => operation.run(...args).then(withhold) }
    : { ...operation, run: (...args: Parameters<typeof operation.run>) => operation.run(...args).then(withhold) };
  const stored = await perform(ctx, user, withholding, raw, key);
  return { ...stored, ...shown };
}

/** An operation as a JSON route. Its input is the query, the body and the path's params; the later wins. */
export function route<Input, Output>(operation: Operation<Input, Output>, options: Options<Output> = {}): Handler {
  return rawRoute(
    async (ctx, user, request, params) => {
      const key = idempotencyKey(request);
      const input = { ...queryOf(new URL(request.url)), ...(await readJson(request)), ...params };
      const output = options.shownOnce
        ? await performShowingOnce(options.shownOnce, ctx, user, operation, input, key)
        : await perform(ctx, user, operation, input, key);
      return json(Array.isArray(output) ? { data: output } : (output ?? {}), options.status ?? 200);
    },
    { input: operation.input, status: options.status },
  );
}

/** An operation's Markdown as a download. Its input is the path's params. */
export function markdownRoute<Input>(operation: Operation<Input, { name: string; markdown: string }>): Handler {
  return rawRoute(
    async (ctx, user, _request, params) => {
      const { name, markdown } = await perform(ctx, user, operation, params);
      const headers = {
        "content-type": "text/markdown; charset=utf-8",
        "content-disposition": `attachment; filename="${name}"`,
        "cache-control": "no-store",
      };
      return new Response(markdown, { headers });
    },
    { input: operation.input, gives: "text/markdown" },
  );
}
