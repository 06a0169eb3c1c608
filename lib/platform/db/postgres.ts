import pg from "pg";

export function postgresPool(url: string): pg.Pool {
  return new pg.Pool({
    connectionString: url,
    max: 10,
    connectionTimeoutMillis: 10_000,
    keepAlive: true,
    // Prisma's adapter writes and reads instants as if every session were in UTC.
    onConnect: (client) => client.query("SET TIME ZONE 'UTC'"),
  });
}
