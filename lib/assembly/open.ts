import { join } from "node:path";
import { type Env, SetupError } from "@/lib/platform/config";
import type { Ctx } from "@/lib/platform/ctx";
import type { Database } from "@/lib/platform/db/client";
import { createGate } from "@/lib/platform/db/gate";
import { openPostgres } from "@/lib/platform/db/postgres";
import { localFiles, sweepPartials } from "@/lib/platform/files/local";
import { createHttp } from "@/lib/platform/http/http";
import { createWaker } from "@/lib/platform/jobs/waker";
import { createLive } from "@/lib/platform/live";
import { createSecrets, loadSecret } from "@/lib/platform/secrets";
import { type Basics, basicsOf } from "./basics";
import { createErrand, prepareErrand } from "./errand";
import { startJobs } from "./jobs";

/** Transactions at once: the embedded database has one connection, and a server's pool keeps two for plain reads. */
const GATE_WIDTH = { embedded: 1, server: 8 };

export type Errand = {
  ctx: Ctx;
  /** Set while the owner's account is unclaimed. */
  claimUrl: string | null;
  /** Starts no more jobs, and waits a little for those that are running. */
  drain(): Promise<void>;
  close(): Promise<void>;
};

/** Puts Errand together on a migrated database, and starts its jobs. */
export async function openErrand(basics: Basics, database: Database): Promise<Errand> {
  const { config } = basics;
  const { db } = database;
  const embedded = config.databaseUrl === null;
  const filesFolder = join(config.dataDir, "files");
  const ctx = createErrand({
    ...basics,
    db,
    secrets: createSecrets(loadSecret(config)),
    gate: createGate(embedded ? GATE_WIDTH.embedded : GATE_WIDTH.server),
    live: createLive({ ...basics, db }),
    waker: createWaker(basics),
    files: localFiles(filesFolder),
    http: createHttp(config),
  });
  const { claimUrl } = await prepareErrand(ctx);
  // The embedded database's lock proves that whoever held a lease is gone.
  const jobs = await startJobs(ctx, { freeLeases: embedded });
  const stopSweeping = sweepPartials(filesFolder, basics);
  return {
    ctx,
    claimUrl,
    drain: () => jobs.drain(),
    async close() {
      stopSweeping();
      await Promise.all([ctx.waker.flush(), ctx.live.flush(), ctx.http.close()]);
      await database.close();
    },
  };
}

/** For a host that runs Next by itself, and may have no lasting disk. */
export async function openHosted(env: Env): Promise<Ctx> {
  const basics = basicsOf(env);
  const { databaseUrl, secret } = basics.config;
  if (!databaseUrl || !secret) {
    throw new SetupError("DATABASE_URL and ERRAND_SECRET must be set when Errand is not started by `npm start`.");
  }
  process.env.AUTH_TRUST_HOST = "true";
  const database = await openPostgres(databaseUrl);
  try {
    const { ctx, claimUrl } = await openErrand(basics, database);
    if (claimUrl) console.log(`Claim your account with this one-time link: ${claimUrl}`);
    return ctx;
  } catch (error) {
    await database.close();
    throw error;
  }
}
