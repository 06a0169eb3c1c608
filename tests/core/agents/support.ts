import { ensureFirstAgent } from "@/lib/core/agents/agents";
import { transact } from "@/lib/platform/db/transact";
import { type Operation, perform } from "@/lib/platform/operation";
import { testCtx } from "../../support/ctx";
import { addUser } from "../accounts/support";

/** An owner and a guest, each with their first agent. Every call is a second later than the last. */
export async function setUp(env?: Record<string, string>) {
  const ctx = await testCtx({ env });
  async function person(name: string, owner: boolean) {
    const user = await addUser(ctx, name, { owner, password: undefined });
    await transact(ctx, "inbound", (tx) => ensureFirstAgent(tx, user.id));
    async function does<Input, Output>(operation: Operation<Input, Output>, input: unknown = {}) {
      await ctx.clock.advance(1_000);
      return perform(ctx, user, operation, input);
    }
    return { ...user, does };
  }
  return { ctx, owner: await person("owner", true), guest: await person("guest", false) };
}
