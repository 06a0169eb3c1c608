import type pg from "pg";

/** Autovacuum's own test, with a lower share so that each pause stays short. */
const WORN_TABLES = `SELECT relid::regclass::text AS name FROM pg_stat_user_tables
  WHERE greatest(n_dead_tup, n_mod_since_analyze) > 50 + n_live_tup / 10`;
const UNSAVED = "SELECT FROM pg_control_checkpoint() WHERE pg_current_wal_insert_lsn() - checkpoint_lsn > 8192";

/** What a Postgres server's background processes do and PGlite's do not. An idle database is left untouched. */
export async function upkeep(pool: pg.Pool): Promise<void> {
  await pool.query("SELECT pg_stat_force_next_flush()");
  // A statement for each table, so that other work gets the one connection in between.
  for (const { name } of (await pool.query<{ name: string }>(WORN_TABLES)).rows) {
    await pool.query(`VACUUM (ANALYZE) ${name}`);
  }
  if ((await pool.query(UNSAVED)).rowCount) await pool.query("CHECKPOINT");
}
