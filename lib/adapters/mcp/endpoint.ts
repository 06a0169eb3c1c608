import type { Fetch } from "@/lib/platform/http/port";

export type HttpEndpoint = {
  url: string;
  headers: Record<string, string>;
  fetch: Fetch;
  /** The bearer token. Given one that was turned down, a newer one if there is any. */
  token(refused?: string): Promise<string | undefined>;
};

/** `env` is the whole of its environment. */
export type Program = { command: string; args: string[]; env: Record<string, string> };

export type Endpoint = HttpEndpoint | Program;
