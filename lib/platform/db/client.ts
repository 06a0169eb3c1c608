import { PrismaPg } from "@prisma/adapter-pg";
import type pg from "pg";
import { PrismaClient } from "./generated/client";

export type Database = { db: PrismaClient; close(): Promise<void> };

/** Prisma on a pool, which it ends when closed. */
export function connect(pool: pg.Pool): Database {
  // The pool drops an idle connection that breaks and opens another; unheard, the event would end the process.
  pool.on("error", () => {});
  const db = new PrismaClient({ adapter: new PrismaPg(pool) });
  return {
    db,
    async close() {
      await db.$disconnect();
      await pool.end();
    },
  };
}
