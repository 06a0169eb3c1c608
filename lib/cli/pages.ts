import { readFileSync } from "node:fs";
import type { Server } from "node:http";
import { createRequire } from "node:module";
import { join } from "node:path";
import type { Config } from "@/lib/platform/config";
import type { Handler } from "./listener";

/** Starts Next on the build in `distDir`, or in development mode when there is none. */
export async function startPages(config: Config, httpServer: Server, distDir: string | null): Promise<Handler> {
  // next-auth then follows whatever host and port the browser used.
  process.env.AUTH_TRUST_HOST = "true";
  if (distDir) {
    // As in Next's standalone server: reading next.config.ts would load two compilers.
    const built: { config: unknown } = JSON.parse(readFileSync(join(distDir, "required-server-files.json"), "utf8"));
    process.env.__NEXT_PRIVATE_STANDALONE_CONFIG = JSON.stringify(built.config);
  }
  const next: typeof import("next").default = createRequire(import.meta.url)("next");
  const app = next({ dev: distDir === null, dir: process.cwd(), hostname: config.host, port: config.port, httpServer });
  await app.prepare();
  return app.getRequestHandler();
}
