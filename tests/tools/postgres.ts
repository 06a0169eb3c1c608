// `npm run test:postgres [-- files]` runs the database tests on a throwaway Postgres server.
import { spawnSync } from "node:child_process";
import { startPostgres } from "./postgres-server";

// Ctrl-C ends the tests, and this process stays to stop the server.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => {});
const server = await startPostgres();
try {
  const vitest = ["node_modules/vitest/vitest.mjs", "run", "--project=db", ...process.argv.slice(2)];
  const env = { ...process.env, TEST_DATABASE_URL: server.url };
  process.exitCode = spawnSync(process.execPath, vitest, { env, stdio: "inherit" }).status ?? 1;
} finally {
  server.stop();
}
