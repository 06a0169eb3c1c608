import { z } from "zod";
import type { Ctx, Scope } from "@/lib/platform/ctx";
import { Refusal } from "@/lib/platform/errors";
import { type Actor, type Procedure, procedure } from "@/lib/platform/operation";
import { storable } from "@/lib/platform/text";
import { Password, plain } from "./fields";
import { digest, hashPassword, passwordMatches } from "./hashes";
import { throttled } from "./throttle";
import { findByName, toActor } from "./users";

/** What a session cookie holds. The stamp changes with the password, which ends every earlier session. */
export type Session = { userId: string; stamp: string };

/** Null for a wrong name or password alike. Refuses when throttled. */
export async function startSession(
  ctx: Ctx,
  credentials: { name: string; password: string },
  peer: string | null,
): Promise<Session | null> {
  const name = plain(storable(credentials.name));
  const user = await findByName(ctx, name);
  // By id where there is one, so that no other spelling of the name earns more guesses.
  const target = user ? `user:${user.id}` : `name:${name.toLowerCase()}`;
  return throttled(ctx, { target, peer }, async () => {
    const matches = await passwordMatches(storable(credentials.password), user?.passwordHash ?? null);
    return matches && user?.passwordHash ? { userId: user.id, stamp: digest(user.passwordHash) } : null;
  });
}

export async function userOfSession(scope: Scope, { userId, stamp }: Session): Promise<Actor | null> {
  const row = await scope.db.user.findUnique({ where: { id: userId } });
  return row?.passwordHash && digest(row.passwordHash) === stamp ? toActor(row) : null;
}

/** Ends all of the user's sessions, the caller's too. API tokens stay valid. */
export const changePassword: Procedure<{ current: string; password: string }, object> = procedure(
  z.object({ current: z.string().max(1_000), password: Password }),
  async (ctx, user, { current, password }) => {
    const session = await startSession(ctx, { name: user.name, password: current }, null);
    if (session?.userId !== user.id) {
      throw new Refusal("forbidden", "The current password is wrong.", "当前密码不正确。");
    }
    await ctx.db.user.update({ where: { id: user.id }, data: { passwordHash: await hashPassword(password) } });
    return {};
  },
);
