import { join } from "node:path";
import { SetupError } from "@/lib/platform/config";
import type { Scope } from "@/lib/platform/ctx";
import { agreed, overrule, propose } from "@/lib/platform/db/accord";

const KEY = "key id";

/** For a database that has recorded no key id: the ids that its ciphertexts carry, the commonest first. */
async function idsInUse({ db }: Pick<Scope, "db">): Promise<string[]> {
  const rows = await db.$queryRaw<{ id: string }[]>`
    SELECT left("cipher", 8) AS "id" FROM (
      SELECT "keyCipher" FROM "Provider"
      UNION ALL SELECT "cipher" FROM "Secret"
      UNION ALL SELECT "response" #>> '{}' FROM "Receipt"
      UNION ALL SELECT jsonb_path_query("value", '$.services.*.sealedKey') #>> '{}' FROM "Setting"
    ) AS "sealed" ("cipher")
    WHERE "cipher" ~ '^[0-9a-f]{8}[.]' GROUP BY 1 ORDER BY count(*) DESC, 1`;
  return rows.map(({ id }) => id);
}

/** Refuses a secret other than the one that this database was first used with, unless that is declared lost. */
export async function checkSecret(scope: Pick<Scope, "db" | "config" | "log" | "secrets">): Promise<void> {
  const { config, log } = scope;
  const { keyId } = scope.secrets;
  let expected = await agreed(scope, KEY);
  if (expected === null) {
    const used = await idsInUse(scope);
    // Such a database may have seen several secrets, so a guess at the right one is not recorded.
    const [other] = used.includes(keyId) ? [] : used;
    expected = other && other !== config.lostSecret ? other : await propose(scope, KEY, other ?? keyId);
  }
  if (expected === keyId) return;
  if (expected !== config.lostSecret) {
    const source = config.secret ? "ERRAND_SECRET" : `The secret in ${join(config.dataDir, "secret")}`;
    throw new SetupError(
      `${source} is not the one that this database was set up with. Set ERRAND_SECRET to that one. If it is lost for good, start once with ERRAND_LOST_SECRET=${expected}: everyone then signs in again, and each stored key has to be entered again.`,
    );
  }
  await overrule(scope, KEY, keyId);
  log.warn("The lost secret has been replaced. Enter each stored key again, and unset ERRAND_LOST_SECRET.");
}
