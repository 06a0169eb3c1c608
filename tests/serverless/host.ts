import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { onTestFinished } from "vitest";
import { systemClock } from "@/lib/platform/clock";
import { startEdge } from "../fakes/edge";
import { fakeInngest } from "../fakes/inngest";
import { startServer, type TestServer } from "../support/server";
import { until } from "../support/until";
import { unprivileged } from "../tools/postgres-server";
import type { Deployment } from "./deploy";

export const TIME_LIMIT_MS = 30_000;
const TOKEN = "the-owner's-token";

/** Long enough for a killed piece's lease to run out on a busy machine. */
export const eventually: typeof until = (probe) => until(probe, 90_000);

/** A user who cannot write to a program's folder either, if there is one who can read it. */
function readOnlyAccount(program: string) {
  const account = unprivileged();
  return spawnSync(process.execPath, ["--check", program], account).status === 0 ? account : undefined;
}

/** What a serverless host gives a deployment: an address, Inngest, and processes with nowhere to write. */
export async function startHost(deployment: Deployment, env: Record<string, string> = {}) {
  const inngest = await fakeInngest(systemClock(), { double: 0.2, reorder: 0.2 });
  inngest.followSyncs();
  const edge = await startEdge();
  onTestFinished(edge.close);

  // Not even root can make a folder below a regular file.
  const around = mkdtempSync(join(tmpdir(), "errand-no-disk-"));
  onTestFinished(() => rmSync(around, { recursive: true }));
  chmodSync(around, 0o755);
  const wall = join(around, "file");
  // An empty one is dated before its entry is made, which can leave its folder newer by a tick.
  writeFileSync(wall, "wall");
  const settings = {
    ...{ ERRAND_DATA_DIR: join(wall, "data"), HOME: join(wall, "home"), TMPDIR: join(wall, "tmp") },
    ...{ ...deployment.settings, VERCEL_PROJECT_PRODUCTION_URL: edge.host, ERRAND_ADMIN_TOKEN: TOKEN },
    ...{ INNGEST_SIGNING_KEY: inngest.keys.signingKey, INNGEST_EVENT_KEY: inngest.keys.eventKey },
    ...{ INNGEST_BASE_URL: inngest.keys.baseUrl, ERRAND_TIME_LIMIT: String(TIME_LIMIT_MS / 1_000) },
    ...{ NODE_ENV: "production", HOSTNAME: "127.0.0.1", NEXT_TELEMETRY_DISABLED: "1" },
    npm_config_update_notifier: "false",
    ...env,
  };
  const server = join(deployment.folder, "server.js");
  const launches = {
    traced: { account: readOnlyAccount(server), command: [process.execPath, server], ready: "Ready in" },
    "npm start": { account: readOnlyAccount(resolve("start.mjs")) },
  };

  return {
    inngest,
    edge,
    async launch(how: keyof typeof launches, changes = {}, unwell = false) {
      const server = await startServer({ ...settings, ...changes }, { ...launches[how], unwell });
      onTestFinished(server.stop);
      return server;
    },
    /** What has changed since the start, in the checkout, the deployment and around the data folder. */
    written() {
      const ours = ["-name", ".git", "-o", "-name", ".vite*"];
      return execFileSync("find", [
        ".",
        deployment.folder,
        around,
        "(",
        ...ours,
        ")",
        "-prune",
        "-o",
        "-newer",
        wall,
        "-print",
      ]).toString();
    },
  };
}

/** Sends the API's requests, and Inngest's, to each living instance in turn. */
export function balance(servers: TestServer[]) {
  const dead = new Set<TestServer>();
  const calls: { server: TestServer; fn: string; ms: number | null }[] = [];
  function rota() {
    let turn = 0;
    return () => {
      const living = servers.filter((server) => !dead.has(server));
      return living[turn++ % living.length];
    };
  }
  const [nextForApi, nextForInngest] = [rota(), rota()];
  const open = () => calls.filter(({ ms }) => ms === null);

  async function send(method: string, path: string, body?: BodyInit, server = nextForApi()) {
    const headers = { authorization: `Bearer ${TOKEN}`, "content-type": "application/json" };
    const response = await fetch(`${server.url}/api/v1${path}`, { method, headers, body });
    if (!response.ok) throw new Error(`${method} ${path} gave ${response.status}: ${await response.text()}`);
    return response;
  }

  return {
    send,
    /** Every call of Inngest's, with how long it took. */
    calls,
    api: async (method: string, path: string, body?: object, server?: TestServer) =>
      (await send(method, path, body && JSON.stringify(body), server)).json(),
    other: (server: TestServer) => servers.find((each) => each !== server),

    async forward(request: Request) {
      const call = { server: nextForInngest(), fn: new URL(request.url).searchParams.get("fnId") ?? "", ms: null };
      const { pathname, search } = new URL(request.url);
      const began = performance.now();
      calls.push(call);
      try {
        const { method, headers } = request;
        const response = await fetch(call.server.url + pathname + search, {
          method,
          headers,
          body: await request.text(),
          redirect: "manual",
        });
        return new Response(await response.text(), response);
      } finally {
        call.ms = performance.now() - began;
      }
    },

    /** The instance that runs this job's piece, once that is all that runs. */
    holder: (job: string) =>
      eventually(() => open().length === 1 && open()[0].fn === `errand-job-${job}` && open()[0].server),

    async kill(server: TestServer) {
      dead.add(server);
      await server.kill("SIGKILL");
    },
    async revive(server: TestServer) {
      await server.restart();
      dead.delete(server);
    },
  };
}
