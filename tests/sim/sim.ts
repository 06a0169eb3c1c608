import { createErrand } from "@/lib/assembly/errand";
import { loadConfig } from "@/lib/platform/config";
import type { Ctx } from "@/lib/platform/ctx";
import { createGate } from "@/lib/platform/db/gate";
import type { Fetch } from "@/lib/platform/http/port";
import type { Job } from "@/lib/platform/jobs/job";
import { createWaker } from "@/lib/platform/jobs/waker";
import { createLive } from "@/lib/platform/live";
import { createResidents } from "@/lib/platform/residents";
import { createSecrets } from "@/lib/platform/secrets";
import { testClock } from "../support/clock";
import { isOutage, scheduledDb } from "./database";
import { createDriver } from "./driver";
import { startHost } from "./hosts";
import { createInbox } from "./inbox";
import { addPeople, type Cast, type Person } from "./people";
import { createRequests } from "./requests";
import { createChat } from "./services/chat";
import { createStorage } from "./services/files";
import { createGitHub, GITHUB_URL } from "./services/github";
import { createHookServer, HOOK_URL } from "./services/hook";
import { createMcpServer, MCP_URL } from "./services/mcp";
import { createModel, MODEL_URL, type Script } from "./services/model";
import { createSite, SITE_URL } from "./services/site";
import type { Visit, World } from "./world";

const SECRET = "a secret for simulations only";
const config = loadConfig({
  ERRAND_SECRET: SECRET,
  ERRAND_LOG_LEVEL: "silent",
  ERRAND_BROWSER_PATH: "off",
  ERRAND_PYTHON: "off",
});
const secrets = createSecrets(SECRET);

/** A piece that got its job, and the steps at which it committed under its lease. */
export type Piece = { visit: Visit; began: number; commits: number[] };

/** What a person asked for under a tag. */
export type Origin = {
  kind: "chat" | "task" | "acting rule" | "observing rule";
  person: Person;
  agentId: string;
  step: number;
  /** For each of its threads. */
  budgetUsd?: number;
};

export type Sim = Awaited<ReturnType<typeof createSim>>;

/** Errand among its people and its services. Features act on this, and their checks read its records. */
export async function createSim(world: World, cast?: Cast) {
  const model = createModel(world);
  const site = createSite(world);
  const github = createGitHub(world);
  const hook = createHookServer(world);
  const mcp = createMcpServer(world);
  const chat = createChat(world, () => people);
  const storage = createStorage(world);
  const driver = createDriver(world, ctxOf);
  const pieces: Piece[] = [];
  const origins = new Map<string, Origin>();
  let tags = 0;
  const newTag = ({ name }: Person) => `${name}${String(++tags).padStart(3, "0")}`;

  function baseOf(visit: Visit, db: Ctx["db"]): Ctx {
    const complain = (facts: { err?: Error }, message: string) => {
      if (facts.err && !isOutage(facts.err))
        world.violate("nothing throws", `${visit.name}: ${message}: ${facts.err.stack}`);
    };
    const log = { debug() {}, info() {}, warn: complain, error: complain } as Ctx["log"];
    const base = { db, config, clock: visit.host.clock, log };
    const waker = createWaker(base);
    waker.attach({ hint: driver.hint, flush: async () => {} });
    const fetch: Fetch = async (input, init = {}) => {
      const url = new URL(String(input));
      if (url.href.startsWith(MODEL_URL)) return model.fetch(visit, init);
      if (url.origin === SITE_URL) return site.fetch(visit, url, init);
      if (url.origin === GITHUB_URL) return github.fetch(visit, url, init);
      if (url.origin === HOOK_URL) return hook.fetch(visit, init);
      if (url.origin === MCP_URL) return mcp.fetch(visit, url, init);
      throw new Error(`No service is simulated at ${url}`);
    };
    const http = { trusted: fetch, guarded: () => fetch, seesFakeIp: async () => false } as Ctx["http"];
    const files = storage.filesFor(visit);
    const ctx = createErrand({
      ...base,
      secrets,
      waker,
      http,
      files,
      residents: createResidents(),
      live: createLive(base),
      gate: createGate(8),
    });
    return { ...ctx, seams: { ...ctx.seams, adapters: [...ctx.seams.adapters, ...chat.adaptersFor(visit)] } };
  }

  const witnessed = (visit: Visit, job: Job): Job => ({
    ...job,
    run(ctx, subject, lease) {
      const piece: Piece = { visit, began: world.step, commits: [] };
      pieces.push(piece);
      const commit: typeof lease.commit = async (body, priority) => {
        const result = await lease.commit(body, priority);
        piece.commits.push(world.step);
        return result;
      };
      return job.run(ctx, subject, { ...lease, commit });
    },
  });

  function ctxOf(visit: Visit): Ctx {
    const ctx = baseOf(visit, scheduledDb(world, visit));
    return { ...ctx, seams: { ...ctx.seams, jobs: ctx.seams.jobs.map((job) => witnessed(visit, job)) } };
  }

  function direct() {
    const host = { name: "", clock: testClock(new Date(world.now)), stalledUntil: 0 };
    return baseOf({ name: "a page", host, began: world.step, unscheduled: true, lost() {} }, world.db);
  }

  for (const name of ["A", "B", "C"].slice(0, world.random.between(2, 3))) startHost(world, name);
  const people = await addPeople(world, direct(), cast);
  const requests = createRequests(world, ctxOf, direct);

  return {
    world,
    people,
    model,
    site,
    github,
    hook,
    mcp,
    chat,
    storage,
    driver,
    pieces,
    requests,
    inbox: createInbox(world, requests, chat),
    origins,
    newTag,
    /** A tag for words that the model will answer with this script. */
    newWork(origin: Omit<Origin, "step">, script: Script) {
      const tag = newTag(origin.person);
      origins.set(tag, { ...origin, step: world.step });
      model.script(tag, script);
      return tag;
    },
  };
}
