import type { z } from "zod";
import type { Scope, Tx } from "@/lib/platform/ctx";

export type Setting<Value> = {
  read(scope: Scope, userId: string): Promise<Value>;
  write(tx: Tx, userId: string, value: Value): Promise<void>;
};

/** A feature's own setting. One that was never written, or no longer fits its schema, reads as `fallback`. */
export function defineSetting<Value>(key: string, schema: z.ZodType<Value>, fallback: Value): Setting<Value> {
  return {
    async read(scope, userId) {
      const row = await scope.db.setting.findUnique({ where: { userId_key: { userId, key } } });
      if (!row) return fallback;
      const stored = schema.safeParse(row.value);
      return stored.success ? stored.data : fallback;
    },
    async write(tx, userId, value) {
      // Raw, because the client cannot write a JSON null without one of its class instances.
      await tx.db.$executeRaw`
        INSERT INTO "Setting" ("userId", "key", "value") VALUES (${userId}, ${key}, ${JSON.stringify(value)}::jsonb)
        ON CONFLICT ("userId", "key") DO UPDATE SET "value" = EXCLUDED."value"`;
    },
  };
}
