import { resolve } from "node:path";
import { defineConfig } from "vitest/config";

export default defineConfig({
  resolve: { alias: { "@": resolve(".") } },
  test: { include: ["tests/serverless/*.proof.ts"], testTimeout: 600_000, hookTimeout: 60_000 },
});
