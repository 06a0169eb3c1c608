// MCP servers on loopback: the reference server, one on the SDK's newest protocol, and one by hand that can misbehave.
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import type { AddressInfo } from "node:net";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { createMcpHandler, McpServer, WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/server";

const EVERYTHING = "@modelcontextprotocol/server-everything/dist";

export const everythingProgram = {
  command: process.execPath,
  args: [createRequire(import.meta.url).resolve(`${EVERYTHING}/index.js`), "stdio"],
};

/** "drop" ends the connection with no response. */
type Handle = (request: Request) => Promise<Response | "drop"> | Response | "drop";

export async function serveWeb(handle: Handle) {
  const server = createServer(async (incoming, outgoing) => {
    const { method, headers, url } = incoming;
    try {
      const body = await buffer(incoming);
      const init = { method, headers: headers as HeadersInit, body: body.length > 0 ? body : undefined };
      const response = await handle(new Request(`http://${headers.host}${url}`, init));
      if (response === "drop") return void outgoing.destroy();
      outgoing.writeHead(response.status, [...response.headers].flat()).flushHeaders();
      await pipeline(response.body ? Readable.fromWeb(response.body as never) : [], outgoing);
    } catch {
      outgoing.destroy();
    }
  });
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const close = () => new Promise<void>((closed) => server.close(() => closed()).closeAllConnections());
  return { host, origin: `http://${host}`, url: `http://${host}/mcp`, close };
}

/** The reference server's own launcher listens on every address, so only its server is taken. */
export async function startEverything() {
  const { createServer: create } = await import(`${EVERYTHING}/server/index.js`);
  const sessions = new Map<string, WebStandardStreamableHTTPServerTransport>();
  const web = await serveWeb(async (request) => {
    const id = request.headers.get("mcp-session-id");
    if (id) return sessions.get(id)?.handleRequest(request) ?? new Response(null, { status: 404 });
    const transport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (made) => void sessions.set(made, transport),
      onsessionclosed: (ended) => void sessions.delete(ended),
    });
    await create().server.connect(transport);
    return transport.handleRequest(request);
  });
  return { ...web, sessions };
}

/** Speaks only the 2026 protocol. */
export function startModern(register: (server: McpServer) => void) {
  const handler = createMcpHandler(
    () => {
      const server = new McpServer({ name: "modern", version: "1" });
      register(server);
      return server;
    },
    { legacy: "reject" },
  );
  return serveWeb((request) => handler.fetch(request));
}

type Call = { name: string; arguments: Record<string, unknown> };
type Answer = (call: Call, id: number) => unknown;

export const text = (words: string) => ({ content: [{ type: "text", text: words }] });
export const tool = (name: string, more: object = {}) => ({
  name,
  description: `Does ${name}.`,
  inputSchema: { type: "object" },
  ...more,
});
export const events = (body: string) => new Response(body, { headers: { "content-type": "text/event-stream" } });

/** The 2025 protocol, strict about headers and sessions. An answer is a result, or a whole response. */
export async function startPlain(
  tools: unknown[] = [],
  guard?: (request: Request) => Promise<Response | undefined> | Response | undefined,
) {
  const state = {
    tools,
    pageSize: 50,
    answer: ((call) => text(`did ${call.name}`)) as Answer,
    /** Takes the place of the whole server. */
    broken: null as Handle | null,
    calls: [] as Call[],
    requests: [] as Request[],
    sessions: new Set<string>(),
  };
  const web = await serveWeb(async (request) => {
    state.requests.push(request);
    const turnedAway = (await guard?.(request)) ?? (await state.broken?.(request));
    if (turnedAway) return turnedAway;
    const { headers, method: verb } = request;
    const session = headers.get("mcp-session-id") ?? "";
    if (verb === "DELETE") return new Response(null, { status: state.sessions.delete(session) ? 200 : 404 });
    if (verb !== "POST") return new Response(null, { status: 405 });
    if (!/json/.test(headers.get("accept") ?? "") || !/event-stream/.test(headers.get("accept") ?? ""))
      return new Response(null, { status: 406 });
    const { id, method, params } = await request.json();
    const reply = (result: unknown, more = {}) => Response.json({ jsonrpc: "2.0", id, result }, { headers: more });
    if (method === "initialize") {
      const made = randomUUID();
      state.sessions.add(made);
      const about = {
        protocolVersion: "2025-06-18",
        capabilities: { tools: {} },
        serverInfo: { name: "plain", version: "1" },
      };
      return reply(about, { "mcp-session-id": made });
    }
    if (!session || headers.get("mcp-protocol-version") !== "2025-06-18")
      return new Response("No session", { status: 400 });
    if (!state.sessions.has(session)) return new Response(null, { status: 404 });
    if (id === undefined) return new Response(null, { status: 202 });
    if (method === "tools/list") {
      const from = Number(params?.cursor ?? 0);
      const to = from + state.pageSize;
      return reply({ tools: state.tools.slice(from, to), nextCursor: to < state.tools.length ? `${to}` : undefined });
    }
    state.calls.push(params);
    const answer = await state.answer(params, id);
    return answer === "drop" || answer instanceof Response ? answer : reply(answer);
  });
  return Object.assign(state, web);
}
