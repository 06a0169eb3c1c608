import { PrismaPg } from "@prisma/adapter-pg";
import type pg from "pg";
import { PrismaClient } from "./generated/client";

export type Database = { db: PrismaClient; close(): Promise<void> };

/** Prisma on a pool, which it ends when closed. */
export function connect(pool: pg.Pool): Database {
  // A broken connection fails its query and is replaced; unheard, its event would end the process as well.
  const ignore = (): void => {};
  pool.on("error", ignore).on("connect", (client) => client.on("error", ignore));
  const db = new PrismaClient({ adapter: new PrismaPg(pool) });
  return {
    db,
    async close() {
      await db.$disconnect();
      await pool.end();
    },
  };
}
