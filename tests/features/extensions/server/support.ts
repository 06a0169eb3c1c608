import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

type Fetch = (url: string | URL, init?: RequestInit) => Promise<Response>;

/** The official client, on the newest protocol or on the handshake of 2025. */
export async function connectMcp(url: string, token: string, era: "modern" | "legacy", fetch?: Fetch) {
  const mode = era === "modern" ? { pin: "2026-07-28" } : "legacy";
  const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit, fetch }));
  return {
    client,
    /** Gives the tool's output, or `{ error }`. */
    async use(name: string, input: object = {}) {
      const { isError, content, structuredContent } = await client.callTool({ name, arguments: input });
      return isError ? { error: content[0].text } : structuredContent;
    },
  };
}
