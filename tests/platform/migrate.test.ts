import { afterAll, beforeEach, expect, test } from "vitest";
import { migrate } from "@/lib/platform/db/migrate";
import { startPglite } from "@/lib/platform/db/pglite";
import { pglitePool } from "@/lib/platform/db/pglite-pool";

const pglite = await startPglite({});
const pool = pglitePool(pglite.exchange);
const first = { name: "1_first", sql: "CREATE TABLE first (n int)", checksum: "1" };
const second = { name: "2_second", sql: "CREATE TABLE second (n int)", checksum: "2" };

beforeEach(async () => {
  await pool.query("DROP SCHEMA public CASCADE; CREATE SCHEMA public");
  await migrate(pool, [first]);
});
afterAll(() => pool.end().then(pglite.close));

test("only what is missing is applied", async () => {
  expect(await migrate(pool, [first, second])).toEqual(["2_second"]);
  expect(await migrate(pool, [first, second])).toEqual([]);
});

test("a migration that fails half-way leaves nothing, and can be tried again", async () => {
  await expect(migrate(pool, [first, { ...second, sql: `${second.sql}; SELECT 1 / 0` }])).rejects.toThrow("zero");
  expect(await migrate(pool, [first, second])).toEqual(["2_second"]);
});

test("an edited migration, and a database from a later version, are refused", async () => {
  await expect(migrate(pool, [{ ...first, checksum: "edited" }])).rejects.toThrow("1_first was edited");
  await expect(migrate(pool, [])).rejects.toThrow("Update Errand");
});

test("a connection that is dropped in a transaction does not leave it open for the next", async () => {
  const client = await pool.connect();
  await client.query("BEGIN; INSERT INTO first VALUES (1)");
  client.release(true);
  expect((await pool.query("SELECT FROM first")).rowCount).toBe(0);
});
