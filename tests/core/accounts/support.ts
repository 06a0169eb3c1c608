import { bearerOfToken } from "@/lib/core/accounts/tokens";
import { createUser } from "@/lib/core/accounts/users";
import type { Ctx } from "@/lib/platform/ctx";
import { transact } from "@/lib/platform/db/transact";

export const PASSWORD = "correct horse";

export function addUser(ctx: Ctx, name: string, more: Partial<Parameters<typeof createUser>[1]> = {}) {
  return transact(ctx, "inbound", (tx) => createUser(tx, { name, password: PASSWORD, ...more }));
}

export async function userOfToken(...given: Parameters<typeof bearerOfToken>) {
  return (await bearerOfToken(...given))?.user ?? null;
}
