import type { PrismaClient } from "@/lib/platform/db/generated/client";
import type { Visit, World } from "./world";

/** As `pg` words it. */
const OUTAGE = "Connection terminated unexpectedly";
const READ = /^(find|count|aggregate|groupBy)/;

export const isOutage = (error: unknown) => error instanceof Error && error.message === OUTAGE;

function nameOf(sql: readonly string[]) {
  const text = sql.join("?");
  const [, verb = "SELECT", table] = /\b(INSERT|(?<!FOR |KEY )UPDATE|DELETE)\b[^"]*"(\w+)"/.exec(text) ?? [];
  return `${verb} ${table ?? /FROM "(\w+)"/.exec(text)?.[1] ?? ""}`;
}

/** The database as a visit sees it: each transaction, and each statement outside one, waits for the scheduler. */
export function scheduledDb(world: World, visit: Visit): PrismaClient {
  const { db, faults } = world;

  function scheduled(label: string, commits: boolean, work: () => Promise<unknown>) {
    const crashes = { crashBefore: "crash before a commit", crashAfter: "crash after a commit" } as const;
    const attempt = async () => {
      if (faults.strikes("database out of reach")) throw new Error(OUTAGE);
      const result = await work();
      if (commits && faults.strikes("commit's answer lost")) throw new Error(OUTAGE);
      return result;
    };
    return world.wait(visit, label, attempt, commits ? { ...crashes, transaction: label === "transaction" } : {});
  }

  const table = (name: string, methods: object) =>
    new Proxy(methods, {
      get: (_, method: string) => (input: unknown) =>
        scheduled(`${name}.${method}`, !READ.test(method), () => Reflect.get(methods, method)(input)),
    });

  return new Proxy({} as PrismaClient, {
    get(_, name: string) {
      const member = Reflect.get(db, name);
      if (typeof member !== "function") return member && table(name, member);
      return (...input: unknown[]) => {
        const label = name === "$transaction" ? "transaction" : nameOf([input[0]].flat().map(String));
        return scheduled(label, !label.startsWith("SELECT"), () => member.apply(db, input));
      };
    },
  });
}

/** Deleting would leave dead rows, and a query with no order could then answer otherwise than in a replay. */
export async function emptyDatabase(db: PrismaClient) {
  const tables = await db.$queryRaw<{ name: string }[]>`
    SELECT format('%I', tablename) AS name FROM pg_tables
    WHERE schemaname = 'public' AND tablename <> '_prisma_migrations'`;
  await db.$executeRawUnsafe(`TRUNCATE ${tables.map(({ name }) => name).join(", ")} RESTART IDENTITY`);
}
