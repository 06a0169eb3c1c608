import { type FakeModel, startModel } from "../fakes/model";
import { type FakeHit, type FakeSearch, startSearch } from "../fakes/search";
import { type Site, startSite } from "../fakes/site";
import { startServer, type TestServer } from "../support/server";

export type Stage = {
  server: TestServer;
  model: FakeModel;
  /** The only private address that the agent may read. */
  site: Site;
  search: FakeSearch;
  /** What every search finds. May be changed while the server runs. */
  hits: FakeHit[];
  /** Calls /api/v1 as the owner, and throws unless it succeeds. */
  api<Body = { id: string }>(method: string, path: string, body?: unknown): Promise<Body>;
  stop(): Promise<void>;
};

export type StageOptions = {
  env?: Record<string, string>;
  /** False leaves the server with no provider, as after a first start. */
  connected?: boolean;
};

/** The real server, with a fake model, site and search as its whole outside world. */
export async function startStage({ env, connected = true }: StageOptions = {}): Promise<Stage> {
  const hits: FakeHit[] = [];
  const [model, site, search] = await Promise.all([startModel(), startSite(), startSearch(() => hits)]);
  const closeFakes = () => Promise.all([model.close(), site.close(), search.close()]);
  const server = await startServer({ ...(connected && model.env), ERRAND_ALLOW_HOSTS: site.host, ...env }).catch(
    async (error) => {
      await closeFakes();
      throw error;
    },
  );

  async function api<Body>(method: string, path: string, body?: unknown): Promise<Body> {
    const response = await fetch(`${server.url}/api/v1${path}`, {
      method,
      headers: { authorization: `Bearer ${server.token}`, "content-type": "application/json" },
      body: body === undefined ? undefined : JSON.stringify(body),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path} gave ${response.status}: ${text}`);
    return JSON.parse(text || "null");
  }

  async function stop() {
    await server.stop();
    await closeFakes();
  }

  const { duckduckgo, bing } = search.services;
  await api("PATCH", "/settings/search", { services: { duckduckgo, bing } });
  return { server, model, site, search, hits, api, stop };
}

/** The one-time link that the server printed at its first start. */
export function claimLink({ server }: Stage): string {
  return `${server.url}${/\/claim\?token=\S+/.exec(server.log())?.[0]}`;
}
