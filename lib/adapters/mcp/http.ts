import {
  extractWWWAuthenticateParams,
  isJSONRPCRequest,
  type SdkHttpError,
  StreamableHTTPClientTransport,
} from "@modelcontextprotocol/client";
import { parseJson } from "@/lib/adapters/channels/wire";
import type { Clock } from "@/lib/platform/clock";
import type { Fetch } from "@/lib/platform/http/port";
import type { HttpEndpoint } from "./endpoint";
import { brokeOff, type Fault, fault, malformed, networkFault, tooLarge } from "./fault";
import { MESSAGE_BYTES } from "./limits";

const RECONNECT_MS = 1_000;

/** Fails a body that is too large or, in a stream of events, one event that is. */
function limited(response: Response, host: string, fail: (fault: Fault) => void): Response {
  const reader = response.body?.getReader();
  if (!reader) return response;
  const events = /^text\/event-stream/i.test(response.headers.get("content-type") ?? "");
  let size = 0;
  const body = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const { value } = await reader.read().catch((error: unknown) => {
        throw Object.assign(networkFault(error, host), { sent: true });
      });
      if (!value) return controller.close();
      size += value.length;
      if (size > MESSAGE_BYTES) {
        fail(tooLarge());
        await reader.cancel();
        throw tooLarge();
      }
      if (events && /\n\r?\n/.test(Buffer.from(value).toString("latin1"))) size = 0;
      controller.enqueue(value);
    },
    cancel: () => reader.cancel(),
  });
  return new Response(body, { status: response.status, headers: response.headers });
}

function unauthorized(response: Response): Fault | null {
  const { resourceMetadataUrl, scope, error } = extractWWWAuthenticateParams(response);
  const facts = {
    kind: "unauthorized",
    sent: false,
    challenge: { metadataUrl: resourceMetadataUrl?.href, scope },
  } as const;
  if (response.status === 401)
    return fault(
      facts,
      "The server wants a sign-in or a valid token (HTTP 401).",
      "服务器要求登录或有效的令牌（HTTP 401）。",
    );
  return response.status === 403 && error === "insufficient_scope"
    ? fault(
        facts,
        "The server wants a sign-in that allows more (HTTP 403).",
        "服务器要求重新登录并授予更多权限（HTTP 403）。",
      )
    : null;
}

function signed(endpoint: HttpEndpoint, fail: (fault: Fault) => void): Fetch {
  const { host } = new URL(endpoint.url);
  return async (url, init) => {
    const attempt = (token: string | undefined): Promise<Response> => {
      const headers = new Headers({ "user-agent": "Errand", ...endpoint.headers });
      for (const [name, value] of new Headers(init?.headers)) headers.set(name, value);
      if (token) headers.set("authorization", `Bearer ${token}`);
      return endpoint.fetch(url, { ...init, headers }).catch((error: unknown) => {
        throw networkFault(error, host);
      });
    };
    const token = await endpoint.token();
    let response = await attempt(token);
    // A request that got a 401 was not carried out, so it may go again. Some servers turn every stream down.
    const newer = response.status === 401 && init?.method === "POST" && token && (await endpoint.token(token));
    if (newer && newer !== token) {
      await response.body?.cancel().catch(() => {});
      response = await attempt(newer);
    }
    const refusal = unauthorized(response);
    if (!refusal) return limited(response, host, fail);
    await response.body?.cancel().catch(() => {});
    throw refusal;
  };
}

/** Only a server's own failure, or a gateway's, leaves open whether the request was carried out. */
export function statusFault({ data }: SdkHttpError, inSession: boolean): Fault {
  const { status } = data;
  const text = typeof data.text === "string" ? data.text : "";
  const quote = /^\s*</.test(text) ? undefined : (Object(parseJson(text)).error?.message ?? text);
  const facts = { sent: status >= 500 || status === 408, quote: typeof quote === "string" ? quote : undefined };
  const [en, zh] = [`The server answered HTTP ${status}.`, `服务器返回了 HTTP ${status}。`];
  // Many servers say 400 where the specification says 404.
  if (inSession && (status === 404 || status === 400)) return fault({ ...facts, kind: "forgotten" }, en, zh);
  if (status < 400)
    return fault(
      { ...facts, kind: "unreachable" },
      `The server redirects to another site (HTTP ${status}). Enter that address instead.`,
      `服务器跳转到了另一个站点（HTTP ${status}），请改填那个地址。`,
    );
  if (status !== 404 && status !== 405) return fault({ ...facts, kind: "refused" }, en, zh);
  return fault(
    { ...facts, kind: "refused" },
    `There is no Streamable HTTP endpoint at this address (HTTP ${status}). It usually ends in /mcp; the older /sse kind is not supported.`,
    `这个地址上没有 Streamable HTTP 端点（HTTP ${status}）。地址通常以 /mcp 结尾；不支持旧式的 /sse。`,
  );
}

/** `fail` hears what ends the whole connection. */
export function httpTransport(
  clock: Clock,
  endpoint: HttpEndpoint,
  fail: (fault: Fault) => void,
): StreamableHTTPClientTransport {
  let garbled = false;
  const transport = new StreamableHTTPClientTransport(new URL(endpoint.url), {
    fetch: signed(endpoint, fail),
    // A server names the delay, and may name none at all.
    reconnectionScheduler: (reconnect, delay) => clock.after(Math.max(delay, RECONNECT_MS), reconnect),
  });
  transport.onerror = ({ name }) => {
    garbled ||= name === "SyntaxError" || name === "ZodError";
  };
  const send = transport.send.bind(transport);
  // The SDK goes on waiting when a request's stream ends with no reply. It ignores this error if the reply did come.
  transport.send = (message, options) =>
    send(message, {
      ...options,
      onRequestStreamEnd() {
        if (!isJSONRPCRequest(message)) return;
        const data = garbled
          ? malformed("an event is not a JSON-RPC message", "有一个事件不是 JSON-RPC 消息")
          : brokeOff();
        garbled = false;
        transport.onmessage?.({
          jsonrpc: "2.0",
          id: message.id,
          error: { code: -32_000, message: data.message, data },
        });
      },
    });
  return transport;
}
