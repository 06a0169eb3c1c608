import { createHash, randomUUID } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type pg from "pg";
import { SetupError } from "../config";
import { messageOf } from "../errors";

export type Migration = { name: string; sql: string; checksum: string };

/** The lock, table and checksums are those of `prisma migrate deploy`, so either may follow the other. */
const LOCK = "SELECT pg_advisory_xact_lock(72707369)";
const HISTORY = `CREATE TABLE IF NOT EXISTS _prisma_migrations (
  id varchar(36) PRIMARY KEY,
  checksum varchar(64) NOT NULL,
  finished_at timestamptz,
  migration_name varchar(255) NOT NULL,
  logs text,
  rolled_back_at timestamptz,
  started_at timestamptz NOT NULL DEFAULT now(),
  applied_steps_count integer NOT NULL DEFAULT 0
)`;
const APPLIED = `SELECT migration_name AS name, checksum FROM _prisma_migrations
  WHERE finished_at IS NOT NULL AND rolled_back_at IS NULL`;
const RECORD = `INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at, applied_steps_count)
  VALUES ($1, $2, $3, now(), 1)`;

export function readMigrations(folder: string = join(process.cwd(), "prisma", "migrations")): Migration[] {
  const names = existsSync(folder) ? readdirSync(folder).sort() : [];
  return names
    .filter((name) => existsSync(join(folder, name, "migration.sql")))
    .map((name) => {
      // Git on Windows may have changed the line endings.
      const sql = readFileSync(join(folder, name, "migration.sql"), "utf8").replaceAll("\r\n", "\n");
      return { name, sql, checksum: createHash("sha256").update(sql).digest("hex") };
    });
}

function nextMigration(known: Migration[], applied: Omit<Migration, "sql">[]): Migration | undefined {
  for (const { name, checksum } of applied) {
    const migration = known.find((candidate) => candidate.name === name);
    if (!migration) {
      throw new SetupError(`The database has migration ${name}, which this version of Errand lacks. Update Errand.`);
    }
    if (migration.checksum !== checksum) throw new SetupError(`Migration ${name} was edited after it was applied.`);
  }
  return known.find(({ name }) => !applied.some((done) => done.name === name));
}

/** Applies what is missing, each in a transaction, and returns the names. Several servers may do so at once. */
export async function migrate(pool: pg.Pool, migrations: Migration[] = readMigrations()): Promise<string[]> {
  const client = await pool.connect();
  const names: string[] = [];
  try {
    for (;;) {
      await client.query(`BEGIN; ${LOCK}; ${HISTORY}`);
      const next = nextMigration(migrations, (await client.query<Omit<Migration, "sql">>(APPLIED)).rows);
      if (next) {
        await client.query(next.sql).catch((cause) => {
          throw new SetupError(`Migration ${next.name} failed, and changed nothing: ${messageOf(cause)}`, { cause });
        });
        await client.query(RECORD, [randomUUID(), next.checksum, next.name]);
        names.push(next.name);
      }
      await client.query("COMMIT");
      if (!next) return names;
    }
  } catch (error) {
    await client.query("ROLLBACK");
    throw error;
  } finally {
    client.release();
  }
}
