import {
  type CallToolRequest,
  Client,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  StreamableHTTPClientTransport,
  type Tool,
} from "@modelcontextprotocol/client";
import { z } from "zod";
import type { Clock } from "@/lib/platform/clock";
import { messageOf } from "@/lib/platform/errors";
import { unlessAborted } from "@/lib/platform/http/redirects";
import type { Endpoint } from "./endpoint";
import { brokeOff, type Fault, fault, isFault, malformed, silent } from "./fault";
import { httpTransport, statusFault } from "./http";
import { CONNECT_SECONDS, START_SECONDS } from "./limits";
import { type Question, questionOf, type Reply } from "./question";
import { stdioTransport } from "./stdio";

/** `schema` is a tool's, from which the newer protocol takes headers. */
export type Request = { method: string; params: Record<string, unknown>; schema?: Record<string, unknown> };

export type Sending = {
  seconds: number;
  signal?: AbortSignal;
  /** A server of the 2025 protocol asks while the request is out. `signal` aborts when it no longer waits. */
  ask?(question: Question, signal: AbortSignal): Promise<Reply>;
};

/** `error` is one that the server itself reports, after it has taken the request on. */
export type Answered = { result: unknown } | { error: { code: number; message: string; data?: unknown } };

export type Session = {
  about: { title: string; protocol: string; instructions: string };
  offers: { tools: boolean; resources: boolean; prompts: boolean };
  /** How often the server has said that a list changed. */
  changes(): number;
  alive(): boolean;
  /** Throws a Fault. */
  send(request: Request, sending: Sending): Promise<Answered>;
  close(): Promise<void>;
};

/** Time limits come from the clock, so the SDK's own are set past any of them. */
const NO_TIMEOUT = 2 ** 31 - 1;
const PROBE_MS = 5_000;
const FAREWELL_MS = 2_000;
/** The request was turned down before anything was done: its JSON, method, parameters, headers or version. */
const TURNED_DOWN = [-32_700, -32_600, -32_601, -32_602, -32_002, -32_020, -32_021, -32_022];
const TIMED_OUT = -32_001;

function faultOf(error: unknown, inSession: boolean): Fault {
  if (isFault(error)) return error;
  if (error instanceof SdkHttpError) return statusFault(error, inSession);
  if (error instanceof ProtocolError) {
    if (isFault(error.data)) return error.data;
    const facts = { kind: "refused", sent: !TURNED_DOWN.includes(error.code), quote: error.message } as const;
    return fault(facts, `The server answered with error ${error.code}.`, `服务器返回了错误 ${error.code}。`);
  }
  const { name, cause } = Object(error);
  if (name === "SyntaxError") return malformed("it is not JSON", "它不是 JSON");
  if (name === "ZodError") return malformed("it is not a JSON-RPC message", "它不是 JSON-RPC 消息");
  if (cause) return faultOf(cause, inSession);
  const code = error instanceof SdkError ? error.code : null;
  if (code === SdkErrorCode.ConnectionClosed) return brokeOff();
  if (code === SdkErrorCode.ClientHttpUnexpectedContent)
    return malformed("it is neither JSON nor a stream of events", "它既不是 JSON，也不是事件流", messageOf(error));
  return malformed("it does not follow the protocol", "它不符合 MCP 协议", messageOf(error));
}

/** Aborts with a Fault after `seconds` without a `restart`. It stands still between `stop` and that. */
function silence(clock: Clock, seconds: number): { signal: AbortSignal; restart(): void; stop(): void } {
  const controller = new AbortController();
  let cancel = (): void => {};
  const restart = (): void => {
    cancel();
    cancel = clock.after(seconds * 1_000, () => controller.abort(silent(seconds)));
  };
  restart();
  return { signal: controller.signal, restart, stop: () => cancel() };
}

/** Runs `work` with a signal that follows the first of `signals` to abort, and stops waiting for it then. */
async function until<T>(signals: (AbortSignal | undefined)[], work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  const follow = (): void => controller.abort(signals.find((signal) => signal?.aborted)?.reason);
  for (const signal of signals) signal?.addEventListener("abort", follow);
  try {
    for (const signal of signals) signal?.throwIfAborted();
    return await unlessAborted(work(controller.signal), controller.signal);
  } catch (error) {
    if (!controller.signal.aborted) throw error;
    throw isFault(controller.signal.reason) ? controller.signal.reason : brokeOff();
  } finally {
    for (const signal of signals) signal?.removeEventListener("abort", follow);
  }
}

async function open(clock: Clock, endpoint: Endpoint, legacy: boolean, signal?: AbortSignal): Promise<Session> {
  const ended = new AbortController();
  let closing: Promise<void> | undefined;
  const fail = (cause: Fault): void => {
    ended.abort(cause);
    void close();
  };
  const transport = "url" in endpoint ? httpTransport(clock, endpoint, fail) : stdioTransport(endpoint, fail);
  const http = transport instanceof StreamableHTTPClientTransport ? transport : null;
  const client = new Client(
    { name: "errand", title: "Errand", version: "1" },
    {
      capabilities: { elicitation: { form: {}, url: {} } },
      versionNegotiation: { mode: legacy ? "legacy" : "auto", probe: { timeoutMs: http ? NO_TIMEOUT : PROBE_MS } },
      logger: {},
    },
  );

  function close(): Promise<void> {
    closing ??= (async () => {
      const sound = !ended.signal.aborted;
      ended.abort(brokeOff());
      const farewell = AbortSignal.timeout(FAREWELL_MS);
      if (sound && http) await unlessAborted(http.terminateSession(), farewell).catch(() => {});
      await transport.close();
    })();
    return closing;
  }

  // A question does not say which request it is for. The newest that is not asking already is the likeliest.
  const askers: NonNullable<Sending["ask"]>[] = [];
  client.setRequestHandler("elicitation/create", async ({ params }, { mcpReq }) => {
    const question = questionOf(params);
    return (await askers.pop()?.(question, mcpReq.signal)) ?? { action: "cancel" };
  });
  let changes = 0;
  for (const list of ["tools", "prompts"] as const)
    client.setNotificationHandler(`notifications/${list}/list_changed`, () => void changes++);

  const limit = silence(clock, http ? CONNECT_SECONDS : START_SECONDS);
  try {
    await until([signal, limit.signal, ended.signal], () => client.connect(transport, { timeout: NO_TIMEOUT }));
  } catch (error) {
    const cause = faultOf(error, false);
    fail(cause);
    await closing;
    throw Object.assign(cause, { sent: false });
  } finally {
    limit.stop();
  }

  let [out, spent] = [0, false];

  async function send({ method, params, schema }: Request, { seconds, signal, ask }: Sending): Promise<Answered> {
    if (ended.signal.aborted || signal?.aborted) throw Object.assign(brokeOff(), { kind: "forgotten", sent: false });
    const limit = silence(clock, seconds);
    const over = new AbortController();
    let asking: Promise<Reply> | undefined;
    const asker: (typeof askers)[number] = async (question, withdrawn) => {
      limit.stop();
      asking = ask?.(question, AbortSignal.any([withdrawn, over.signal]));
      const reply = await asking?.finally(() => {
        asking = undefined;
        if (over.signal.aborted) return;
        limit.restart();
        askers.push(asker);
      });
      return reply ?? { action: "cancel" };
    };
    if (ask) askers.push(asker);
    const onprogress = (): void => void (asking ?? limit.restart());
    out++;
    try {
      const result = await until<unknown>([signal, limit.signal, ended.signal], (stop) => {
        const options = { signal: stop, timeout: NO_TIMEOUT, allowInputRequired: true };
        if (!schema) return client.request({ method, params }, z.unknown(), options);
        const toolDefinition = { name: params.name, inputSchema: schema } as Tool;
        return client.callTool(params as CallToolRequest["params"], { ...options, toolDefinition, onprogress });
      });
      return { result };
    } catch (error) {
      const cause = faultOf(error, http?.sessionId !== undefined);
      if (error instanceof ProtocolError && cause.kind === "refused" && cause.sent && error.code !== TIMED_OUT)
        return { error: { code: error.code, message: error.message, data: error.data } };
      // The next call gets a new connection, or a new program in place of one that hangs.
      spent ||= cause.kind === "forgotten" || cause.kind === "silent";
      throw cause;
    } finally {
      // Ending it sooner would leave the outcome of every other call on it unknown.
      if (--out === 0 && spent) fail(brokeOff());
      limit.stop();
      over.abort();
      if (askers.includes(asker)) askers.splice(askers.indexOf(asker), 1);
      await asking?.catch(() => {});
    }
  }

  const { name = "", title = name, version = "" } = client.getServerVersion() ?? {};
  const { tools, resources, prompts } = client.getServerCapabilities() ?? {};
  return {
    about: {
      title: `${title} ${version}`.trim(),
      protocol: client.getNegotiatedProtocolVersion() ?? "",
      instructions: client.getInstructions() ?? "",
    },
    offers: { tools: Boolean(tools), resources: Boolean(resources), prompts: Boolean(prompts) },
    changes: () => changes,
    alive: () => !ended.signal.aborted && !spent,
    send,
    close,
  };
}

/**
 * Connects in the newest protocol that the server speaks. Some older ones end or fail when asked for a newer, and one that
 * was `older` when last seen may have moved on, so the other way is tried too.
 */
export async function connect(
  clock: Clock,
  endpoint: Endpoint,
  older: boolean,
  signal?: AbortSignal,
): Promise<Session> {
  try {
    return await open(clock, endpoint, older, signal);
  } catch (error) {
    if (!isFault(error) || signal?.aborted || (error.kind !== "refused" && error.kind !== "broken")) throw error;
    return open(clock, endpoint, !older, signal);
  }
}
