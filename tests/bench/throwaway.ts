import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { prepareErrand } from "@/lib/assembly/errand";
import type { Ctx } from "@/lib/platform/ctx";
import { startPostgres } from "../tools/postgres-server";
import { type Figure, printFigures } from "./figures";
import { withoutServer } from "./seed";

/** Measures in this process on a new Postgres server, or with `--embedded` on a new embedded database, and prints the figures. */
export async function onThrowaway(figures: Figure[], measure: (ctx: Ctx) => Promise<void>, more = {}) {
  const server = process.argv.includes("--embedded") ? null : await startPostgres();
  const dataDir = mkdtempSync(join(tmpdir(), "errand-bench-"));
  const env = { ERRAND_DATA_DIR: dataDir, ERRAND_SECRET: "a secret for the benchmark", ERRAND_LOG_LEVEL: "warn" };
  try {
    await withoutServer({ ...env, ...more, ...(server && { DATABASE_URL: server.url }) }, async (ctx) => {
      await prepareErrand(ctx);
      await measure(ctx);
    });
  } finally {
    printFigures(figures);
    server?.stop();
    rmSync(dataDir, { recursive: true, force: true });
  }
}
