import type { Scope } from "@/lib/platform/ctx";

// Which rows are a user's. A table with a `userId` column needs no entry here; a test fails for any other that has none.

/** `own` is an SQL condition, in which `$1` is the user's id. */
export type Table = { name: string; key: string[]; columns: string[]; own: string };

const through = (column: string, table: string): string =>
  `"${column}" IN (SELECT "id" FROM "${table}" WHERE "userId" = $1)`;

const OWNED_OTHERWISE: Record<string, string> = {
  User: '"id" = $1',
  Entry: through("threadId", "Thread"),
  Send: through("messageId", "Message"),
};

/** Why an export leaves a table out. */
export const NOT_EXPORTED: Record<string, string> = {
  Accord: "the servers' own",
  Arrival: "a message for the few seconds before it is a Message",
  ChatWindow: "a service's token and a count of sends",
  Embedding: "made again from the texts",
  Interpreter: "names a process",
  Job: "the engine's own",
  McpQuestion: "a server's state for a question that is a Need",
  Pulse: "a counter",
  Receipt: "sealed copies of answers",
  StoredFile: "exported as files",
  Throttle: "hashes",
  Ticket: "hashes",
  Upload: "not a file yet",
  _prisma_migrations: "the schema's history",
};

/** The tables that hold users' rows, as the database has them now. */
export async function ownedTables({ db }: Scope): Promise<Table[]> {
  const all = await db.$queryRaw<Omit<Table, "own">[]>`
    SELECT c.relname::text AS "name",
      ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum) AS "columns",
      ARRAY(SELECT attname::text FROM unnest(k.conkey) WITH ORDINALITY AS part(num, place)
        JOIN pg_attribute ON attrelid = c.oid AND attnum = num ORDER BY place) AS "key"
    FROM pg_class c JOIN pg_constraint k ON k.conrelid = c.oid AND k.contype = 'p'
    WHERE c.relnamespace = (SELECT relnamespace FROM pg_class WHERE oid = '"Pulse"'::regclass) ORDER BY 1`;
  return all.flatMap((table) => {
    const own = table.columns.includes("userId") ? '"userId" = $1' : OWNED_OTHERWISE[table.name];
    return own ? { ...table, own } : [];
  });
}
