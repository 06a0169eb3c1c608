import { randomInt } from "node:crypto";
import { createServer } from "node:net";

/** Below the range that the system hands out, so that nothing takes the port during a build or a restart. */
export async function freePort(): Promise<number> {
  const port = randomInt(20_000, 32_000);
  const free = await new Promise((resolve) => {
    const probe = createServer().once("error", () => resolve(false));
    probe.listen(port, "127.0.0.1", () => probe.close(() => resolve(true)));
  });
  return free ? port : freePort();
}
